package llm

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"kumquat/core/llm/llmtest"
)

func TestARequestThatIsCutOffIsBookedByEstimate(t *testing.T) {
	words := `{"choices":[{"delta":{"content":"` + strings.Repeat("word", 100) + `"}}]}`
	for name, c := range map[string]struct {
		answer        llmtest.Answer
		input, output bool
	}{
		"no answer in time": {llmtest.Hang(), true, false},
		"a stream that stalls": {func(ctx context.Context, w http.ResponseWriter, req llmtest.Request) {
			llmtest.Stream(words)(ctx, w, req)
			_ = http.NewResponseController(w).Flush()
			<-ctx.Done()
		}, true, true},
		"a stream that breaks off": {llmtest.Stream(words), true, true},
		"a refusal":                {refusal(400, "no"), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setup(t, c.answer)
			f.config.Models.TimeoutSeconds = 1
			req := question()
			req.System = "a prompt of some length"
			_, _ = f.Complete(t.Context(), req)
			if u := f.usage[0]; u.Failure == "" || u.Input > 0 != c.input || u.Output >= 100 != c.output {
				t.Errorf("%+v", u)
			}
		})
	}
}
