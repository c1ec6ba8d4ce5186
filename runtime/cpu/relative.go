package cpu

import (
	"github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/device/plain"
)

// head is one head's part of a [device.RelativeAttention], or of its gradient.
type head struct {
	op                        device.RelativeAttention
	dst, q, k, v, positions   grid
	contentBias, positionBias []float32
}

func headOf(all *device.RelativeAttention, h int) head {
	op := all.Head(h)
	return head{
		op: op, dst: view(op.Dst), q: view(op.Q), k: view(op.K), v: view(op.V), positions: view(op.Positions),
		contentBias: plain.Row(op.ContentBias, 0), positionBias: plain.Row(op.PositionBias, 0),
	}
}

// query is one token's attention in a single head.
type query struct {
	seen, distances   []int
	weights           []float32
	content, position []float32 // the query plus each bias
	spare             []float32 // as long as weights, then two as long as the query
}

func (d *backend) query(s *scratch, h *head, i int) query {
	s.tokens = plain.Ancestors(s.tokens[:0], &h.op, i)
	n, width := len(s.tokens), h.q.cols
	padded := kernel.Pieces(n, kernel.Lanes) * kernel.Lanes // so that the softmax has whole vectors
	memory := grow(&s.values, 4*width+padded+n)
	scores := memory[2*width:][:padded]
	q := query{s.tokens, s.upTo(n), scores[:n], memory[:width], memory[width:][:width], memory[2*width+padded:]}
	copy(q.content, h.q.row(i))
	copy(q.position, q.content)
	d.kernels.AddScaled(q.content, h.contentBias, 1)
	d.kernels.AddScaled(q.position, h.positionBias, 1)
	clear(q.weights)
	d.kernels.Dots(q.weights, q.content, h.k.listed(q.seen))
	d.kernels.Dots(q.weights, q.position, h.positions.listed(q.distances))
	hide(scores[n:])
	d.kernels.Softmax(scores, plain.HeadScale(width))
	return q
}

// AttendRelative implements [device.Device].
func (d *backend) AttendRelative(op device.RelativeAttention) {
	d.each(op.Heads, func(s *scratch, i int) {
		h := headOf(&op, i)
		for r := range h.dst.rows {
			q, out := d.query(s, &h, op.First+r), h.dst.row(r)
			clear(out)
			d.kernels.Combine(out, q.weights, h.v.listed(q.seen))
		}
	})
}

// AttendRelativeBackward implements [device.Trainer]. Heads share no gradient,
// so threads need no lock and the result does not depend on their number.
func (d *backend) AttendRelativeBackward(op, grad device.RelativeAttention) {
	d.each(op.Heads, func(s *scratch, i int) {
		h, dh := headOf(&op, i), headOf(&grad, i)
		plain.ClearReplaced(dh.op)
		for r := range h.dst.rows {
			d.queryBackward(s, &h, &dh, r)
		}
	})
}

func (d *backend) queryBackward(s *scratch, h, grad *head, r int) {
	k, i, dy := d.kernels, h.op.First+r, grad.dst.row(r)
	q := d.query(s, h, i)
	clear(q.spare)
	dScores, dContent, dPosition := q.spare[:len(q.seen)], q.spare[len(q.seen):][:len(dy)], q.spare[len(q.seen)+len(dy):]
	k.Dots(dScores, dy, h.v.listed(q.seen)) // so far, the gradient of the weights
	k.Spread(grad.v.listed(q.seen), q.weights, dy)
	mean, scale := k.Dot(q.weights, dScores), plain.HeadScale(len(dy))
	for n, weight := range q.weights {
		dScores[n] = weight * (dScores[n] - mean) * scale
	}
	k.Combine(dContent, dScores, h.k.listed(q.seen))
	k.Combine(dPosition, dScores, h.positions.listed(q.distances))
	k.Spread(grad.k.listed(q.seen), dScores, q.content)
	k.Spread(grad.positions.listed(q.distances), dScores, q.position)
	k.AddScaled(grad.q.row(i), dContent, 1)
	k.AddScaled(grad.q.row(i), dPosition, 1)
	k.AddScaled(grad.contentBias, dContent, 1)
	k.AddScaled(grad.positionBias, dPosition, 1)
}
