package plain

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetcap/jetcap/runtime/device"
)

// Log returns the logarithm of a probability, floored at [device.Tiny].
func Log(p float32) float32 { return float32(math.Log(float64(max(p, device.Tiny)))) }

// Propose implements [device.Device].
func (d Device) Propose(op device.Proposal) error {
	op.Run(d)
	for b, beam := range op.Beams {
		words := Row(op.Words, b)
		shares := make([]float32, op.Table.Rows)
		for z := range shares {
			shares[z] = Row(op.Tags, b)[z] / max(dot(Row(op.Table, z), words), device.Tiny)
		}
		var all []device.Candidate
		for g, group := range beam.Groups {
			for y := range int32(len(words)) {
				isFixed := func(other device.Group) bool { return other.Word == y }
				table := op.Table
				if group.Word != y {
					if group.Word != device.AnyWord || slices.Contains(beam.Banned, y) || slices.ContainsFunc(beam.Groups, isFixed) {
						continue
					}
					table = op.Allowed
				}
				if tag, p := Explain(table, shares, group.Tags, y); p*words[y] > 0 || group.Word == y {
					all = append(all, device.Candidate{Word: y, Group: g, Tag: tag, Score: Log(p * words[y])})
				}
			}
		}
		slices.SortStableFunc(all, func(a, b device.Candidate) int { return cmp.Compare(b.Score, a.Score) })
		op.Best[b] = append(op.Best[b][:0], all[:min(op.K, len(all))]...)
	}
	return nil
}

// KeepBest inserts c into a list of at most k, best first. Ties keep their order.
func KeepBest(best []device.Candidate, k int, c device.Candidate) []device.Candidate {
	at := len(best)
	for at > 0 && best[at-1].Score < c.Score {
		at--
	}
	if at >= k {
		return best
	}
	return slices.Insert(best[:min(len(best), k-1)], at, c)
}

// Explain returns the sum of shares[z] × table[z, y] over some tags z, and the
// tag with the largest term.
func Explain(table device.Matrix, shares []float32, tags device.TagSet, y int32) (likeliest int, sum float32) {
	values, best := Values(table), float32(-1)
	for z, share := range shares {
		if !tags.Has(z) {
			continue
		}
		p := share * values[z*table.Stride+int(y)]
		sum += p
		if p > best {
			likeliest, best = z, p
		}
	}
	return likeliest, sum
}

// joint returns log P(y, z) for the target y of word n.
func joint(l *device.Latent, n, z int) float32 {
	y := Ints(l.Targets)[n]
	floored := func(p float32) float64 { return float64(max(p, device.Tiny)) }
	return float32(math.Log(floored(Row(l.Tags, n)[z]) * floored(Row(l.Table, z)[y]) * floored(Row(l.Words, n)[y]) / floored(Row(l.Totals, n)[z])))
}

// Expect implements [device.Trainer].
func (Device) Expect(op device.Expectation) {
	for n := range op.Words.Rows {
		ExpectWord(&op, n)
	}
}

// ExpectWord fills row n of op's results.
func ExpectWord(op *device.Expectation, n int) {
	y, posterior := Ints(op.Targets)[n], Row(op.Posterior, n)
	tags, totals := Row(op.Tags, n), Row(op.Totals, n)
	var sum float32
	for z := range posterior {
		posterior[z] = tags[z] * Row(op.Table, z)[y] / max(totals[z], device.Tiny)
		sum += posterior[z]
	}
	Row(op.LogLikelihood, n)[0] = Log(sum) + Log(Row(op.Words, n)[y])
	for z := range posterior {
		posterior[z] *= (1 - op.Mix) / max(sum, device.Tiny)
	}
	posterior[Ints(op.Labels)[n]] += op.Mix
}

// LatentBackward implements [device.Trainer].
func (d Device) LatentBackward(op device.LatentGradient) {
	d.Zero(op.DWords)
	d.Zero(op.DTable)
	for n := range op.Words.Rows {
		TagBackward(&op, n)
		words, dWords, target := Row(op.Words, n), Row(op.DWords, n), Ints(op.Targets)[n]
		kept, spread := op.Smoothed(target)
		for z, gamma := range Row(op.Posterior, n) {
			// P(y | z) is a softmax of the sum of two logits, so both get
			// its gradient: the probability, less the one wanted.
			for y, b := range Row(op.Table, z) {
				slope := b * words[y] / max(Row(op.Totals, n)[z], device.Tiny)
				if int32(y) == target {
					slope -= kept
				}
				if y != 0 {
					slope -= spread
				}
				dWords[y] += op.Scale * gamma * slope
				Row(op.DTable, z)[y] += op.Scale * gamma * slope
			}
		}
	}
}

// TagBackward fills row n of op.Loss and of op.DTags.
func TagBackward(op *device.LatentGradient, n int) {
	tags, dTags, label := Row(op.Tags, n), Row(op.DTags, n), Ints(op.Labels)[n]
	loss := -op.LabelWeight * Log(tags[label])
	for z, gamma := range Row(op.Posterior, n) {
		loss -= gamma * joint(&op.Latent, n, z)
		dTags[z] = op.Scale * ((1+op.LabelWeight)*tags[z] - gamma)
	}
	dTags[label] -= op.Scale * op.LabelWeight
	Row(op.Loss, n)[0] = loss
}
