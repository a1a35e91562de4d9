package plugin_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kumquat/core/app/apptest"
)

const weather = `plugin({ config: { key: { type: "string", secret: true } } });
tool({ name: "forecast", description: "天气", run: () => "晴" });
tool({ name: "get_current_date", description: "重名", run: () => "" });
command({ fullmatch: "天气", description: "查天气", run: () => "晴" });`

func TestDeletingAPluginDeletesItsRulesAndSecrets(t *testing.T) {
	for _, on := range []bool{true, false} {
		b := apptest.Start(t, file, weather, "data/plugins/p2.js", `command({ fullmatch: "别的", run: () => "好" });`)
		b.Set("plugins.p.settings.key", "hidden-key-123")
		for _, rule := range []string{
			"plugins.p", "tools.rules.forecast", "tools.rules.command:p/天气", "commands.rules.p/天气",
			"plugins.p2", "tools.rules.get_current_date", "commands.rules.p2/别的",
		} {
			b.Set(rule+".pm", 3)
		}
		b.Set("plugins.p.enabled", on)
		b.Restart()
		b.Call("DELETE /api/plugins/p", nil, nil)

		saved, _ := os.ReadFile(filepath.Join(b.Dir, "kumquat.toml"))
		for text, want := range map[string]bool{
			"hidden-key-123": false, "[plugins.p]": false, "forecast": false, "p/天气": false,
			"[plugins.p2]": true, "rules.get_current_date": true, "p2/别的": true,
		} {
			if strings.Contains(string(saved), text) != want {
				t.Errorf("on=%v: %s in the settings should be %v", on, text, want)
			}
		}
	}
}

func TestAPluginStaysWhileItsSecretsCannotBeDeleted(t *testing.T) {
	b := apptest.Start(t, file, weather)
	b.Write("kumquat.toml", "not = = toml")
	if status, answer := b.Request("DELETE /api/plugins/p", nil); status == http.StatusOK || info(b, "p").ID != "p" {
		t.Errorf("%d %s", status, answer)
	}
}
