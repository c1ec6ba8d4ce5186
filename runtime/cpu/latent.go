package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// Propose implements [device.Device].
func (d *backend) Propose(op device.Proposal) error {
	op.Run(d)
	d.each(len(op.Beams), func(s *scratch, b int) { op.Best[b] = d.propose(s, &op, b) })
	return nil
}

func (d *backend) propose(s *scratch, op *device.Proposal, b int) []device.Candidate {
	beam, words := &op.Beams[b], plain.Row(op.Words, b)
	memory := grow(&s.values, len(words)+op.Table.Rows)
	chances, shares := memory[:len(words)], memory[len(words):]
	var wanted device.TagSet
	for _, group := range beam.Groups {
		wanted |= group.Tags
	}
	for z, p := range plain.Row(op.Tags, b) {
		if wanted.Has(z) {
			shares[z] = p / max(d.kernels.Dot(plain.Row(op.Table, z), words), device.Tiny)
		}
	}

	// Until the end, a candidate's Score is a probability and it has no Tag.
	best := op.Best[b][:0]
	for g, group := range beam.Groups {
		if y := group.Word; y != device.AnyWord {
			_, p := plain.Explain(op.Table, shares, group.Tags, y)
			best = plain.KeepBest(best, op.K, device.Candidate{Word: y, Group: g, Score: p * words[y]})
			continue
		}
		d.openChances(chances, op, b, shares, group.Tags)
		best = d.keepBest(best, op.K, chances, g)
	}
	for i := range best {
		c, table := &best[i], op.Table
		if beam.Groups[c.Group].Word == device.AnyWord {
			table = op.Allowed
		}
		c.Tag, _ = plain.Explain(table, shares, beam.Groups[c.Group].Tags, c.Word)
		c.Score = plain.Log(c.Score)
	}
	return best
}

// keepBest adds the best of a group's words to a list of at most k. Few runs of words hold one.
func (d *backend) keepBest(best []device.Candidate, k int, chances []float32, group int) []device.Candidate {
	const run = 4 * kernel.Lanes
	var least float32
	for from := 0; from < len(chances); from += run {
		part := chances[from:min(from+run, len(chances))]
		if d.kernels.Peak(part) <= least {
			continue
		}
		for y, p := range part {
			if p > least {
				best = plain.KeepBest(best, k, device.Candidate{Word: int32(from + y), Group: group, Score: p})
				if len(best) == k {
					least = best[k-1].Score
				}
			}
		}
	}
	return best
}

// openChances finds the probability of each word in a slot of beam b that any
// word may fill.
func (d *backend) openChances(chances []float32, op *device.Proposal, b int, shares []float32, tags device.TagSet) {
	clear(chances)
	for z, share := range shares {
		if tags.Has(z) {
			d.kernels.AddScaled(chances, plain.Row(op.Allowed, z), share)
		}
	}
	d.kernels.Multiply(chances, plain.Row(op.Words, b))
	for _, y := range op.Beams[b].Banned {
		chances[y] = 0
	}
	for _, group := range op.Beams[b].Groups {
		if group.Word != device.AnyWord {
			chances[group.Word] = 0
		}
	}
}

// Expect implements [device.Trainer].
func (d *backend) Expect(op device.Expectation) {
	d.eachRow(op.Posterior, func(_ *scratch, n int) { plain.ExpectWord(&op, n) })
}

// LatentBackward implements [device.Trainer]. With R = Scale × γ / Totals, the
// sums over tags and over words are each one product:
//
//	DWords = Words ⊙ (R Table),  DTable = Table ⊙ (Rᵀ Words),  less γ at each target
func (d *backend) LatentBackward(op device.LatentGradient) {
	ratios := d.temporary(op.Totals.Rows, op.Totals.Cols)
	d.eachRow(ratios, func(_ *scratch, n int) {
		plain.TagBackward(&op, n)
		out, totals := plain.Row(ratios, n), plain.Row(op.Totals, n)
		for z, gamma := range plain.Row(op.Posterior, n) {
			out[z] = op.Scale * gamma / max(totals[z], device.Tiny)
		}
	})
	times := func(m device.Matrix) epilogue {
		factors := view(m)
		return func(part []float32, r, left int) { d.kernels.Multiply(part, factors.row(r)[left:]) }
	}
	d.matMul(&device.MatMul{Dst: op.DWords, A: ratios, B: op.Table, Scale: 1}, times(op.Words))
	d.matMul(&device.MatMul{Dst: op.DTable, A: ratios, B: op.Words, TransposeA: true, Scale: 1}, times(op.Table))
	dTable := view(op.DTable)
	for n, y := range plain.Ints(op.Targets)[:op.Words.Rows] {
		dWords := plain.Row(op.DWords, n)
		kept, _ := op.Smoothed(y)
		for z, gamma := range plain.Row(op.Posterior, n) {
			dWords[y] -= op.Scale * gamma * kept
			dTable.row(z)[y] -= op.Scale * gamma * kept
		}
	}
	if op.Smoothing > 0 {
		d.smooth(&op)
	}
}

// smooth takes from the gradients what each target spreads over the other words.
func (d *backend) smooth(op *device.LatentGradient) {
	targets := plain.Ints(op.Targets)[:op.Words.Rows]
	lower := func(gradient []float32, by float32) {
		for y := 1; y < len(gradient); y++ {
			gradient[y] -= op.Scale * by
		}
	}
	d.eachRow(op.DWords, func(_ *scratch, n int) {
		var mass float32
		for _, gamma := range plain.Row(op.Posterior, n) {
			mass += gamma
		}
		_, spread := op.Smoothed(targets[n])
		lower(plain.Row(op.DWords, n), mass*spread)
	})
	d.eachRow(op.DTable, func(_ *scratch, z int) {
		var sum float32
		for n, y := range targets {
			_, spread := op.Smoothed(y)
			sum += plain.Row(op.Posterior, n)[z] * spread
		}
		lower(plain.Row(op.DTable, z), sum)
	})
}
