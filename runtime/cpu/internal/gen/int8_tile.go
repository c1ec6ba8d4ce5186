package main

import (
	"math"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// int8Kernel writes the loops that all kernels of kernel.Int8Tile share: down the tiles, and
// along each tile's blocks.
type int8Kernel struct {
	*asm.Func
	rows, vectors int // of the tile
	blockRows     int // of the layout, which a kernel of one row shares with its whole tile

	operands asm.Reg
	a, w     asm.Reg // the present block's activations, and the next weights
	records  asm.Reg // the next block's, if the panel has any
}

func newInt8Kernel(f *asm.Func, rows, vectors, blockRows int) *int8Kernel {
	k := &int8Kernel{Func: f, rows: rows, vectors: vectors, blockRows: blockRows, operands: f.Word("t", "*Int8Tile")}
	k.a, k.w = f.Scalar(k.field("A")), f.NewScalar()
	return k
}

func (k *int8Kernel) field(name string) asm.Mem { return k.operands.Field("Int8Tile_%s", name) }

// block returns the address of a field of row r's Block, given that of the first row's.
func block(first asm.Reg, r int, field string) asm.Mem {
	return first.Field("%d*Block__size+Block_%s", r, field)
}

func (k *int8Kernel) zeros() tile {
	return newTile(k.rows, func(int) asm.Group { return k.Zeros(k.vectors) })
}

// sumsOnStack is [int8Kernel.zeros] for a kernel of Winograd's, which has no registers to spare.
// It also moves w past the panel's records, of a size each.
func (k *int8Kernel) sumsOnStack(recordBytes any) func() tile {
	stack := k.Stack(k.rows * k.vectors)
	k.records = k.NewScalar()
	return func() tile {
		k.Move(k.records, k.w)
		header := k.Scalar(k.field("Blocks"))
		k.Times(header, recordBytes)
		k.RoundUp(header, cacheLine)
		k.Advance(k.w, header)
		zero := k.Zero()
		return newTile(k.rows, func(r int) asm.Group {
			at := stack.At(r * k.vectors * k.Width())
			k.Store(at, asm.Each(k.vectors, func(int) asm.Reg { return zero }))
			return k.Memory(at, k.vectors)
		})
	}
}

// run calls start for the float sums of each tile, and addBlock to add each block to them.
// That must move w past the block.
func (k *int8Kernel) run(start func() tile, addBlock func(sums tile)) {
	dst, ahead := k.Scalar(k.field("Dst")), k.Scalar(k.field("Prefetch"))
	k.Repeat(k.field("Tiles"), func() {
		k.Move(k.w, k.field("W"))
		prefetchTile(k.Func, dst, k.field("Stride"), k.rows, k.vectors)
		sums := start()
		k.Repeat(k.field("Blocks"), func() {
			for line := range max(2, k.vectors*k.Lanes()/8) {
				k.Prefetch(ahead.At(cacheLine*line), 2)
			}
			k.Advance(ahead, k.Scalar(k.field("PrefetchStep")))
			addBlock(sums)
			k.Advance(k.a, k.blockRows*blockBytes)
		})
		scales := k.Load(k.Memory(k.Scalar(k.field("Scales")).At(0), k.vectors))
		bias := k.Memory(k.Scalar(k.field("Bias")).At(0), k.vectors)
		results := newTile(k.rows, func(r int) asm.Group { return k.MulAdd(scales, sums[r], bias) })
		results.finish(k.Func, dst, k.Bytes(k.field("Stride")), k.field("Accumulate"))
	})
}

// fold adds a row of a block's products, times the block's scale, to the row's sums.
func (k *int8Kernel) fold(sums, products asm.Group, r int) {
	scale := k.Factor(block(k.a, r, "Scale"))
	for i, sum := range sums {
		k.AddMultiple(k.Reg(sum), k.Reg(products[i]), scale)
	}
}

// along runs step over a block, for so many activations at a time, with some steps unrolled.
// step is given the address of the first row's activations and that of their weights.
func (k *int8Kernel) along(depth, unroll int, step func(a, w asm.Mem)) {
	columns := k.vectors * k.Lanes()
	at := k.a
	steps := func() {
		for i := range unroll {
			step(at.At(i*depth), k.w.At(i*depth*columns))
		}
		k.Advance(k.w, unroll*depth*columns)
	}
	if unroll*depth == quant.Block {
		steps()
		return
	}
	at = k.Scalar(k.a)
	k.Repeat(quant.Block/(unroll*depth), func() {
		steps()
		k.Advance(at, unroll*depth)
	})
}

// blockBytes is the size of a kernel.Block.
const blockBytes = quant.Block + 8

// vnniTile is 7 rows × 32 columns: fourteen accumulators hide the latency of two pipes, and
// their float sums stay in registers too. Weights are unsigned.
func vnniTile(f *asm.Func) {
	k := newInt8Kernel(f, 7, 2, 7)
	k.run(k.zeros, func(sums tile) {
		products := newTile(k.rows, func(r int) asm.Group {
			return asm.Each(k.vectors, func(int) asm.Reg { return f.Splat(block(k.a, r, "Offset")) })
		})
		k.along(4, 8, func(a, w asm.Mem) {
			weights := f.Load(f.Memory(w, k.vectors))
			for r, row := range products {
				four := f.Splat(a.Plus(r * blockBytes))
				for i, product := range row {
					f.Emit("VPDPBUSD", four, weights[i], product)
				}
			}
		})
		for r, row := range products {
			k.fold(sums[r], f.Map(asm.ToFloat, row), r)
		}
	})
}

// sdotTile has 12 columns: the most whose accumulators and float sums stay in registers
// for four rows, and a factor of the encoder's widths.
func sdotTile(rows int) func(*asm.Func) {
	return func(f *asm.Func) {
		// Adding an integer under 2²² to the bits of 1.5 × 2²³ adds it to the float too, and a
		// block's sum is under 2²¹. So a subtraction converts it, which is cheaper than SCVTF.
		origin := asm.Group{f.Constant(math.Float32bits(3 << 22))}
		k := newInt8Kernel(f, rows, 3, 4)
		k.run(k.zeros, func(sums tile) {
			products := newTile(rows, func(int) asm.Group { return f.Fill(k.vectors, origin) })
			k.along(16, 2, func(a, w asm.Mem) {
				sixteens := asm.Each(rows, func(r int) asm.Reg { return f.Reg(a.Plus(r * blockBytes)) })
				for lane := range 4 {
					for i, weights := range f.Load(f.Memory(w.Plus(lane*k.vectors*f.Width()), k.vectors)) {
						for r, row := range products {
							f.Encode("SDOT.lane", f.Reg(row[i]), weights, sixteens[r], lane)
						}
					}
				}
			})
			origin := f.Load(origin)
			for r, row := range products {
				k.fold(sums[r], f.Do(asm.Sub, row, origin), r)
			}
		})
	}
}
