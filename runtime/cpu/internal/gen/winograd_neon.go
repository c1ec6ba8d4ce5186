package main

import (
	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// smullTile is 2 rows × 8 columns, with an accumulator for each. Two rows waste little on a
// beam of five. A Cortex-A57 multiplies on only one of its two pipes, so Winograd's inner
// product gives the other one work: 32 multiply-adds take two additions, two multiplications
// and one widening.
func smullTile(f *asm.Func) {
	const columns = 8
	k := newInt8Kernel(f, 2, columns/4, 2)
	k.run(k.sumsOnStack(4*columns), func(sums tile) {
		products := newTile(k.rows, func(int) asm.Group { return make(asm.Group, columns) })
		var steps []*smullStep
		for from := 0; from < quant.Block; from += 32 {
			a := [2]pairOf{{at: k.a.At(from), gap: 16}, {at: k.a.At(blockBytes + from), gap: 16}}
			for c := range columns {
				w := &pairOf{at: k.w.At(from*columns + 16*c), gap: 16 * columns}
				steps = append(steps, &smullStep{a: &a[0], w: w, total: &products[0][c]}, &smullStep{a: &a[1], w: w, total: &products[1][c]})
			}
		}
		pipeline(f, steps)
		f.Advance(k.w, quant.Block*columns)

		for r, row := range products {
			for range 2 { // so that each column has one lane
				row = asm.Each(len(row)/2, func(i int) asm.Reg { return f.Encode("ADDP", f.NewVector(), row[2*i], row[2*i+1]) })
			}
			row = f.Do(asm.AddInt, row, f.Memory(k.records.At(0), k.vectors))
			row = f.Do(asm.AddInt, row, asm.Group{f.Splat(block(k.a, r, "Offset"))})
			totals := f.Load(sums[r])
			k.fold(totals, f.Map(asm.ToFloat, row), r)
			f.Store(sums[r][0].(asm.Mem), totals)
		}
		f.Advance(k.records, 4*columns)
	})
}

// pairOf is 32 activations or weights in two vectors, which are loaded when first needed.
type pairOf struct {
	at      asm.Mem
	gap     int
	vectors asm.Group
}

func (p *pairOf) load(f *asm.Func) asm.Group {
	if p.vectors == nil {
		p.vectors = f.Load(asm.Group{p.at, p.at.Plus(p.gap)})
	}
	return p.vectors
}

// smullStep adds 32 products to a total, which is nil at first.
type smullStep struct {
	a, w          *pairOf
	total         *asm.Operand
	x, y, product asm.Reg
}

// pipeline starts each step before the last ones end, since the A57 looks only a few
// instructions ahead. Two products of ±127 fit in 16 bits.
func pipeline(f *asm.Func, steps []*smullStep) {
	stages := []func(s *smullStep){
		func(s *smullStep) {
			a, w := s.a.load(f), s.w.load(f)
			s.x, s.y = f.Encode("ADD.bytes", f.NewVector(), a[0], w[1]), f.Encode("ADD.bytes", f.NewVector(), a[1], w[0])
		},
		func(s *smullStep) { s.product = f.Encode("SMULL", f.NewVector(), s.x, s.y) },
		func(s *smullStep) { f.Encode("SMLAL2", s.product, s.x, s.y) },
		func(*smullStep) {},
		func(s *smullStep) {
			if *s.total == nil {
				*s.total = f.Encode("SADDLP", f.NewVector(), s.product)
			} else {
				f.Encode("SADALP", f.Reg(*s.total), s.product)
			}
		},
	}
	for now := range len(steps) + len(stages) {
		for stage := len(stages) - 1; stage >= 0; stage-- {
			if i := now - stage; 0 <= i && i < len(steps) {
				stages[stage](steps[i])
			}
		}
	}
}
