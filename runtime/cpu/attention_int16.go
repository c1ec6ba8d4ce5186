package cpu

import (
	"math"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
)

// The largest magnitudes of attention's factors in int16, which keep its sums within int32.
const (
	// keyRange is for queries too. A score has [device.HalfHeadWidth] terms.
	keyRange = 5792
	// valueRange is also what a query's weights add up to. Rounding at most doubles that.
	valueRange = math.MaxInt16
)

// HalfRoundoff is how far [device.HalfHeads] are rounded, on the scale of float16's
// error. A step is 1/[keyRange] of a head's largest value, which is about as fine. A weight's
// step is 1/[valueRange], so 196 keys may at worst lose 0.3% of a query's attention.
func (d *backend) HalfRoundoff() float64 {
	if d.kernels.Int16 == nil {
		return 0
	}
	return 0x1p-11
}

// attendInt16 is attendFloat with half the multiplications. In each inner product, a word
// pairs a place in the first half with its like in the second. Like any rounding to integers,
// it makes a number of a NaN.
func (d *backend) attendInt16(s *scratch, a *attention) {
	const depth = device.HalfHeadWidth / 2 // in words
	k := d.kernels.Int16
	padded := kernel.Pieces(a.k.rows, k.Cols) * k.Cols
	half := padded / 2
	memory := grow(&s.panels, (a.q.rows+a.k.rows+2*padded)*depth)
	take := func(rows, cols int) grid {
		taken := grid{memory[:rows*cols], rows, cols, cols, 1}
		memory = memory[rows*cols:]
		return taken
	}
	q, keys := take(a.q.rows, depth), take(a.k.rows, depth)
	packedKeys, packedValues := take(depth, padded).values, take(half, 2*depth).values

	qScale, kScale, vScale := d.scaleTo(keyRange, a.q), d.scaleTo(keyRange, a.k), d.scaleTo(valueRange, a.v)
	d.pair(s, q, a.q, a.q.window(0, depth, a.q.rows, depth), qScale)
	d.pair(s, keys, a.k, a.k.window(0, depth, a.k.rows, depth), kScale)
	d.pack(packedKeys, keys.transposeIf(true))
	// Values beyond the last key have no weight, so they may be anything.
	rows := min(half, a.v.rows)
	paired := a.v.rows - rows
	for left := 0; left < a.v.cols; left += k.Cols {
		panel, v := grid{packedValues[left*half:], half, k.Cols, k.Cols, 1}, a.v.window(0, left, a.v.rows, k.Cols)
		if paired > 0 {
			d.pair(s, panel.window(0, 0, paired, k.Cols), v, v.window(half, 0, paired, k.Cols), vScale)
		}
		if rest := rows - paired; rest > 0 {
			alone := v.window(paired, 0, rest, k.Cols)
			d.pair(s, panel.window(paired, 0, rest, k.Cols), alone, alone, vScale)
		}
	}

	for top := 0; top < q.rows; top += queryTiles * k.Rows {
		rows := min(queryTiles*k.Rows, q.rows-top)
		scores := grid{grow(&s.values, rows*padded), rows, padded, padded, 1}
		d.multiply(s, &k.FloatKernel, scores, q.window(top, 0, rows, depth), packedKeys, 1/qScale/kScale, false)
		for r := range rows {
			sum, low := d.exponentiate(a, scores.row(r)), scores.window(r, 0, 1, half)
			d.pair(s, low, low, scores.window(r, half, 1, half), valueRange/sum)
		}
		weights := scores.window(0, 0, rows, half)
		d.multiply(s, &k.FloatKernel, a.dst.window(top, 0, rows, a.dst.cols), weights, packedValues, 1/vScale/valueRange, false)
	}
}

// scaleTo returns the factor that takes the largest magnitude in x to limit.
func (d *backend) scaleTo(limit float32, x grid) float32 {
	return limit / max(d.kernels.Int16.Magnitude(&x.values[0], x.rowStep, x.rows, x.cols), quant.MinPeak)
}

// pair fills dst with words. low and high have the same stride.
func (d *backend) pair(s *scratch, dst, low, high grid, scale float32) {
	s.pairing = kernel.Pairing{
		Dst: &dst.values[0], Low: &low.values[0], High: &high.values[0],
		DstStride: dst.rowStep, Stride: low.rowStep, Rows: dst.rows, Cols: dst.cols, Scale: scale,
	}
	d.kernels.Int16.Pair(&s.pairing)
}
