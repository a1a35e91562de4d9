package app

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers places every package under core/, lowest first. Imports never point up.
var layers = []struct{ name, packages string }{
	{"base", "message store source deed config api locale when clock logs guard mishap wait resident archive atomicfile spool textfile webpage document"},
	{"transport", "inbox outbox prose media adapter adapter/onebot adapter/gscore adapter/playground"},
	{"engine", "agent subagent tool approval search alias intent script llm usage budget trace"},
	{"feature", `chat command persona character sticker joining schedule kanban selection toolbox web workspace
		episode graph hierarchy memory caption privacy knowledge gallery plugin authoring mcp skill movein alert doctor backup`},
	{"program", "cli app console terminal"},
}

// buildsOn is every import of one feature by another. Anything else is connected in this package.
var buildsOn = map[string]string{
	"joining":   "chat",
	"kanban":    "chat",
	"schedule":  "chat",
	"persona":   "chat command",
	"plugin":    "command",
	"authoring": "command plugin",
	"memory":    "chat episode graph hierarchy",
	"caption":   "episode",
	"privacy":   "command graph",
	"mcp":       "web",
	"movein":    "knowledge persona",
}

func TestImportsPointDown(t *testing.T) {
	imports, level := coreImports(t), map[string]int{}
	for i, layer := range layers {
		for name := range strings.FieldsSeq(layer.packages) {
			level[name] = i
			if _, exists := imports[name]; !exists {
				t.Errorf("%s is gone: take it out of layers", name)
			}
		}
	}
	for from, all := range imports {
		own, placed := level[from]
		if !placed {
			t.Errorf("%s is in no layer", from)
			continue
		}
		allowed := strings.Fields(buildsOn[from])
		for _, to := range all {
			switch other, placed := level[to]; {
			case !placed || other > own:
				t.Errorf("%s (%s) imports %s, which is not beside or below it", from, layers[own].name, to)
			case strings.HasPrefix(to, "adapter/") && layers[own].name != "program":
				t.Errorf("%s imports %s: only the program knows the platforms", from, to)
			case layers[other].name == "feature" && (own == other || from == "console") && !slices.Contains(allowed, to):
				t.Errorf("%s imports the feature %s: connect them in app", from, to)
			}
		}
		for _, to := range allowed {
			if !slices.Contains(all, to) {
				t.Errorf("%s no longer imports %s: take it out of buildsOn", from, to)
			}
		}
	}
}

// coreImports reads the files of every platform. It leaves out tests and the packages that serve only them.
func coreImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), "../")
		forTests := strings.HasSuffix(path, "_test.go") || strings.HasSuffix(name, "test") || strings.HasPrefix(name, "app/") || strings.Contains(name, "testdata")
		if err != nil || filepath.Ext(path) != ".go" || forTests {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		all := imports[name]
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "kumquat/core/"); ours && !slices.Contains(all, to) {
				all = append(all, to)
			}
		}
		imports[name] = all
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}
