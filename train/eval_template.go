package train

import (
	"github.com/jetcap/jetcap/runtime"
	"github.com/jetcap/jetcap/train/score"
)

// adherence returns the share of the captions that follow the request's template,
// or nil if it asks for free ones. The search's own tags always follow it, so
// each finished caption is tagged afresh, as any other text would be.
func adherence(results []score.Result, opts *EvalOptions) (*float64, error) {
	if opts.Request.Template == "" && opts.Request.Like == "" {
		return nil, nil
	}
	m, err := runtime.ReadModel(opts.Runtime.Model)
	if err != nil {
		return nil, err
	}
	presets, err := runtime.Presets(opts.Runtime.Presets)
	if err != nil {
		return nil, err
	}
	template, err := m.Compile(opts.Request, presets...)
	if err != nil || template.String() == "free" {
		return nil, err
	}
	var following int
	for _, r := range results {
		sentence, err := m.Tag(r.Caption)
		if err != nil {
			return nil, err
		}
		if template.Matches(sentence) {
			following++
		}
	}
	return new(float64(following) / float64(max(len(results), 1))), nil
}
