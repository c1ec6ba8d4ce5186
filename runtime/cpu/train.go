package cpu

import (
	"math"
	"slices"

	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// Zero implements [device.Trainer].
func (d *backend) Zero(x device.Matrix) {
	d.eachRow(x, func(_ *scratch, r int) { clear(plain.Row(x, r)) })
}

// Add implements [device.Trainer].
func (d *backend) Add(dst, x device.Matrix) {
	d.eachRow(x, func(_ *scratch, r int) { d.kernels.AddScaled(plain.Row(dst, r), plain.Row(x, r), 1) })
}

// GELU implements [device.Trainer].
func (d *backend) GELU(dst, x device.Matrix) {
	d.eachRow(x, func(_ *scratch, r int) { d.kernels.GELU(plain.Row(dst, r), plain.Row(x, r)) })
}

// GELUBackward implements [device.Trainer].
func (d *backend) GELUBackward(grad, x device.Matrix) {
	d.eachRow(x, func(_ *scratch, r int) { d.kernels.GELUBackward(plain.Row(grad, r), plain.Row(x, r)) })
}

// Dropout implements [device.Trainer].
func (d *backend) Dropout(op device.Dropout) {
	d.eachRow(op.X, func(s *scratch, r int) {
		out := grow(&s.values, op.X.Cols)
		s.mask = kernel.Mask{Seed: op.Seed, Place: uint32(r * len(out)), Least: op.Rate * (1 << 24), Scale: 1 / (1 - op.Rate)}
		d.kernels.Dropout(out, plain.Row(op.X, r), &s.mask)
		if op.Residual.Present() {
			d.kernels.AddScaled(out, plain.Row(op.Residual, r), 1)
		}
		copy(plain.Row(op.Dst, r), out)
	})
}

// runRows is the rows that a thread sums at a time. The runs are then added in their
// order, so that no result depends on the number of threads.
const runRows = 32

// sumRuns gives f each run of a matrix's rows, and width zeros to add to. It returns the
// totals, which are good until the op ends.
func (d *backend) sumRuns(rows, width int, f func(s *scratch, first, end int, sums []float32)) []float32 {
	runs := kernel.Pieces(rows, runRows)
	all := grow(&d.panels, (runs+1)*width)
	d.each(runs, func(s *scratch, i int) {
		sums := all[(i+1)*width:][:width]
		clear(sums)
		f(s, i*runRows, min((i+1)*runRows, rows), sums)
	})
	clear(all[:width])
	for i := range runs {
		d.kernels.AddScaled(all[:width], all[(i+1)*width:], 1)
	}
	return all[:width]
}

// SumRows implements [device.Trainer].
func (d *backend) SumRows(dst, x device.Matrix) {
	totals := d.sumRuns(x.Rows, x.Cols, func(_ *scratch, first, end int, sums []float32) {
		for r := first; r < end; r++ {
			d.kernels.AddScaled(sums, plain.Row(x, r), 1)
		}
	})
	d.kernels.AddScaled(plain.Row(dst, 0), totals, 1)
}

// NormalizeBackward implements [device.Trainer].
func (d *backend) NormalizeBackward(op device.NormGradient) {
	width := op.X.Cols
	totals := d.sumRuns(op.X.Rows, 2*width, func(s *scratch, first, end int, sums []float32) {
		d.normalizeRowsBackward(s, &op, first, end, sums[:width], sums[width:])
	})
	d.kernels.AddScaled(plain.Row(op.DNorm.Gain, 0), totals[:width], 1)
	d.kernels.AddScaled(plain.Row(op.DNorm.Bias, 0), totals[width:], 1)
}

func (d *backend) normalizeRowsBackward(s *scratch, op *device.NormGradient, first, end int, dGain, dBias []float32) {
	k, width := d.kernels, op.X.Cols
	memory := grow(&s.values, 3*width)
	ones, unit, dUnit := memory[:width], memory[width:][:width], memory[2*width:]
	for c := range ones {
		ones[c] = 1
	}
	mean := func(a, b []float32) float32 { return k.Dot(a, b) / float32(width) }
	for r := first; r < end; r++ {
		x, dy, dx := plain.Row(op.X, r), plain.Row(op.DY, r), plain.Row(op.DX, r)
		// Until it is scaled, unit is x less its mean.
		copy(unit, x)
		k.AddScaled(unit, ones, -mean(x, ones))
		inverse := float32(1 / math.Sqrt(float64(mean(unit, unit))+device.NormEpsilon))
		copy(dUnit, dy)
		k.Multiply(dUnit, plain.Row(op.Gain, 0))
		k.AddScaled(dUnit, ones, -mean(dUnit, ones)) // before a large inverse can magnify the rounding
		k.AddScaled(dx, dUnit, inverse)
		k.AddScaled(dx, unit, -inverse*inverse*inverse*mean(dUnit, unit))
		k.Multiply(unit, dy)
		k.AddScaled(dGain, unit, inverse)
		k.AddScaled(dBias, dy, 1)
	}
}

// SumSquares implements [device.Trainer].
func (d *backend) SumSquares(dst, x device.Matrix) {
	const run = 4096 // short enough for a float32 sum to lose nothing that matters
	total := d.sumRuns(x.Rows, 1, func(_ *scratch, first, end int, sums []float32) {
		var sum float64
		for r := first; r < end; r++ {
			for part := range slices.Chunk(plain.Row(x, r), run) {
				sum += float64(d.kernels.Dot(part, part))
			}
		}
		sums[0] = float32(sum)
	})
	plain.Row(dst, 0)[0] += total[0]
}

// Adam implements [device.Trainer].
func (d *backend) Adam(op device.Adam) {
	clip, unbiasMean, unbiasVariance := plain.AdamFactors(&op)
	root := float32(math.Sqrt(float64(unbiasVariance)))
	step := &kernel.AdamStep{
		Beta1: op.Beta1, Gain1: (1 - op.Beta1) * clip,
		Beta2: op.Beta2, Gain2: (1 - op.Beta2) * clip * clip,
		Keep: 1 - op.Rate*op.Decay, Rate: op.Rate * unbiasMean / root, Eps: op.Eps / root,
	}
	d.eachRow(op.Weights, func(_ *scratch, r int) {
		d.kernels.Adam(plain.Row(op.Weights, r), plain.Row(op.Gradient, r), plain.Row(op.Mean, r), plain.Row(op.Variance, r), step)
	})
}
