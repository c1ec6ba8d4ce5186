package cpu

import (
	"math"

	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// attention is one head of a [device.Attention].
type attention struct {
	dst, q, k, v grid
	bias         []float32 // for each key, before the softmax's scale; may be nil
	scale        float32
}

// Attend implements [device.Device]. A thread takes a head, and a few queries
// at a time from scores to output, so the scores never leave its cache.
func (d *backend) Attend(op device.Attention) {
	scale := plain.HeadScale(op.Q.Cols / op.Heads)
	var bias []float32
	if op.Sizes.Present() {
		bias = grow(&d.panels, op.K.Rows)
		for c, size := range plain.Row(op.Sizes, 0) {
			bias[c] = plain.LogSize(size) / scale
		}
	}
	d.each(op.Heads, func(s *scratch, h int) {
		head := func(m device.Matrix) grid { return view(m.Part(h, op.Heads)) }
		a := attention{head(op.Dst), head(op.Q), head(op.K), head(op.V), bias, scale}
		switch {
		case a.q.rows == 1:
			d.attendOnce(s, &a)
		case a.q.rows > 1 && op.Q.Format == device.HalfHeads && d.kernels.Int16 != nil:
			d.attendInt16(s, &a)
		default:
			d.attendFloat(s, &a)
		}
	})
}

// queryTiles is how many tiles of queries are taken at a time.
const queryTiles = 4

// hide gives some scores no weight in a softmax.
func hide(scores []float32) {
	for i := range scores {
		scores[i] = -math.MaxFloat32
	}
}

// exponentiate turns a query's scores into weights, with zeros after the last key, and
// returns their sum.
func (d *backend) exponentiate(a *attention, scores []float32) float32 {
	hide(scores[a.k.rows:])
	if a.bias != nil {
		d.kernels.AddScaled(scores[:a.k.rows], a.bias, 1)
	}
	return d.kernels.Exp(scores, d.kernels.Peak(scores), a.scale)
}

// attendOnce is for a single query, which would not repay the packing of keys and values.
func (d *backend) attendOnce(s *scratch, a *attention) {
	weights, out := grow(&s.values, a.k.rows), a.dst.row(0)
	clear(weights)
	clear(out)
	d.kernels.Dots(weights, a.q.row(0), a.k.listed(s.upTo(a.k.rows)))
	d.kernels.Scale(weights, 1/d.exponentiate(a, weights))
	d.kernels.Combine(out, weights, a.v.listed(s.upTo(a.v.rows)))
}

func (d *backend) attendFloat(s *scratch, a *attention) {
	k := &d.kernels.Float
	keys, width := a.k.rows, a.k.cols
	padded := kernel.Pieces(keys, k.Cols) * k.Cols
	packed := grow(&s.panels, padded*width+kernel.Pieces(width, k.Cols)*k.Cols*keys)
	packedKeys, packedValues := packed[:padded*width], packed[padded*width:]
	d.pack(packedKeys, a.k.transposeIf(true))
	d.pack(packedValues, a.v)
	for top := 0; top < a.q.rows; top += queryTiles * k.Rows {
		rows := min(queryTiles*k.Rows, a.q.rows-top)
		scores := grid{grow(&s.values, rows*padded), rows, padded, padded, 1}
		d.multiply(s, k, scores, a.q.window(top, 0, rows, width), packedKeys, 1, false)
		for r := range rows {
			d.kernels.Scale(scores.row(r), 1/d.exponentiate(a, scores.row(r)))
		}
		d.multiply(s, k, a.dst.window(top, 0, rows, width), scores.window(0, 0, rows, keys), packedValues, 1, false)
	}
}

// AttendBackward implements [device.Trainer].
func (d *backend) AttendBackward(op, grad device.Attention) {
	plain.AttendBackwardOn(d, op, grad, d.temporary(2*op.Q.Rows, op.K.Rows))
}
