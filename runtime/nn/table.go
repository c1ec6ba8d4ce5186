package nn

import "github.com/jetcap/jetcap/runtime/device"

// Table scores each view of a picture against each of its rows, by a dot product.
type Table struct {
	dev           device.Device
	weights       device.Weights
	views, scores device.Matrix
}

// NewTable loads a table.
func NewTable(dev device.Device, s Spec, source Source) (*Table, error) {
	l := loader{dev: dev, source: source}
	weights := l.weights(s.Name, s.Rows, s.Cols, s.Role)
	return &Table{dev: dev, weights: weights, views: dev.NewMatrix(Views, s.Cols), scores: dev.NewMatrix(Views, s.Rows)}, l.err
}

// Score takes up to [Views] vectors, one after another, and writes the scores of each to dst.
func (t *Table) Score(dst, views []float32) error {
	n := len(views) / t.views.Cols
	x, scores := t.views.Slice(0, n), t.scores.Slice(0, n)
	t.dev.Upload(x, views)
	t.dev.Linear(device.Linear{Dst: scores, X: x, Weights: t.weights, Precise: true})
	return t.dev.Download(dst, scores)
}
