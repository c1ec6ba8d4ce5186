package main

import (
	"math"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/cpu/internal/asm"
)

// The AVX2 kernels that kernel.winogradAVX2 explains. A step takes eight activations, of which
// the first four meet weights that are stored signed, and the last four meet lifted ones.

// lift makes the sum of a narrowed weight and an activation unsigned.
const lift = quant.NarrowWeights + quant.NarrowRange

func bytes(f *asm.Func, b int) asm.Mem { return f.Constant(uint32(uint8(b)) * 0x01010101) }

func words(f *asm.Func, low, high int) asm.Mem {
	return f.Constant(uint32(uint16(low)) | uint32(uint16(high))<<16)
}

// winogradTile has 16 columns.
func winogradTile(rows int) func(*asm.Func) {
	return func(f *asm.Func) {
		k := newInt8Kernel(f, rows, 2, 4)
		strands := f.Scalar(k.field("Strands"))
		k.run(k.sumsOnStack("$PanelStrands__size"), func(sums tile) {
			wide, fold := f.NewLabel("wide"), f.NewLabel("fold")
			room := f.NewScalar()
			f.Emit("MOVL", k.records.Field("PanelStrands_Room"), room)
			for r := range rows {
				f.Emit("CMPL", room, strands.Field("%d*Strands__size+Strands_Squares", r))
				f.Emit("JLT", wide)
			}
			products := newTile(rows, func(int) asm.Group { return asm.Each(k.vectors, func(int) asm.Reg { return f.NewVector() }) })
			shortBlock(k, products, strands)
			f.Emit("JMP", fold)
			f.Place(wide)
			wideBlock(k, products)
			f.Place(fold)
			for r, row := range products {
				scale := f.Splat(block(k.a, r, "Scale"))
				for i, product := range f.Map(asm.ToFloat, row) {
					f.Emit("VFMADD213PS", sums[r][i], scale, product)
					f.Put(sums[r][i].(asm.Mem), f.Reg(product))
				}
			}
			f.Advance(strands, "$(4*Strands__size)")
			f.Advance(k.records, "$PanelStrands__size")
		})
	}
}

// eachProduct calls multiply with the two fours of activations, and of weights, for each
// vector of a tile. Weights are loaded no sooner than they are needed, which is 4% faster.
func eachProduct(k *int8Kernel, products tile, a, w asm.Mem, load func(w asm.Mem, half int) asm.Reg, multiply func(product asm.Reg, a, w [2]asm.Reg)) {
	weights := make([][2]asm.Reg, k.vectors)
	for r, row := range products {
		fours := [2]asm.Reg{k.Splat(a.Plus(r * blockBytes)), k.Splat(a.Plus(r*blockBytes + 4))}
		for i, product := range row {
			for half := 0; r == 0 && half < 2; half++ {
				weights[i][half] = load(w.Plus((half*k.vectors+i)*k.Width()), half)
			}
			multiply(k.Reg(product), fours, weights[i])
		}
	}
}

func winogradStep(f *asm.Func, product asm.Reg, a, w [2]asm.Reg) {
	unsigned, signed := f.Op("VPADDB", w[1], a[0]), f.Op("VPADDB", w[0], a[1])
	f.Emit("VPADDW", f.Op("VPMADDUBSW", signed, unsigned), product, product)
}

// shortBlock adds a whole block in 16 bits, from starts that cancel the unwanted terms.
func shortBlock(k *int8Kernel, products tile, strands asm.Reg) {
	starts := k.Load(k.Memory(k.records.Field("PanelStrands_Starts"), k.vectors))
	for r, row := range products {
		start := k.Splat(strands.Field("%d*Strands__size+Strands_Starts", r))
		for i, product := range row {
			k.Emit("VPADDW", starts[i], start, product)
		}
	}
	k.along(8, 4, func(a, w asm.Mem) {
		load := func(w asm.Mem, _ int) asm.Reg { return k.Reg(w) }
		eachProduct(k, products, a, w, load, func(product asm.Reg, a, w [2]asm.Reg) { winogradStep(k.Func, product, a, w) })
	})
	ones := k.Reg(words(k.Func, 1, 1))
	for _, row := range products {
		for _, product := range row {
			k.Emit("VPMADDWD", ones, product, product)
		}
	}
}

// wideBlock is the usual product. It adds 128 to each weight, and widens every four products.
func wideBlock(k *int8Kernel, products tile) {
	for r, row := range products {
		for _, product := range row {
			k.Emit("VBROADCASTSS", block(k.a, r, "Offset"), product)
		}
	}
	k.along(8, 2, func(a, w asm.Mem) {
		load := func(w asm.Mem, half int) asm.Reg { return k.Op("VPADDB", bytes(k.Func, 128-half*lift), k.Reg(w)) }
		eachProduct(k, products, a, w, load, func(product asm.Reg, a, w [2]asm.Reg) {
			four := k.Op("VPADDW", k.Op("VPMADDUBSW", a[0], w[0]), k.Op("VPMADDUBSW", a[1], w[1]))
			k.Emit("VPADDD", k.Op("VPMADDWD", words(k.Func, 1, 1), four), product, product)
		})
	})
}

// addSquares adds those of each pair of bytes to a total that stops at the largest uint16.
func addSquares(f *asm.Func, total, v asm.Reg) {
	size := f.Op("VPABSB", v)
	f.Emit("VPADDUSW", f.Op("VPMADDUBSW", size, size), total, total)
}

// across folds the lanes of v, down to some distance apart, with an instruction.
func across(f *asm.Func, op string, v asm.Reg, least int) asm.Reg {
	for distance := f.Lanes() / 2; distance >= least; distance /= 2 {
		v = f.Op(op, f.Swap(v, distance), v)
	}
	return v
}

// larger returns, in each lane, the larger of its two uint16 values.
func larger(f *asm.Func, v asm.Reg) asm.Reg {
	return f.ShiftBits(f.Op("VPMAXUW", f.ShiftBits(v, 16), v), -16)
}

func surveyBlocks(f *asm.Func) {
	dst, at := f.Word("dst", "*Strands"), f.Word("first", "*Block")
	n, stride := f.Word("n", "int"), f.Word("stride", "int")
	dstStride := f.Scalar(stride)
	f.Times(dstStride, "$Strands__size")
	f.Times(stride, blockBytes)
	f.Repeat(n, func() {
		start, squares := f.Zero(), f.Zero()
		for _, v := range f.Load(f.Memory(at.At(0), quant.Block/f.Width())) {
			v := f.Reg(v)
			// Only the even lanes of start count.
			f.Emit("VPSUBW", f.Op("VPMADDUBSW", f.Swap(v, 1), f.Op("VPADDB", bytes(f, lift), v)), start, start)
			addSquares(f, squares, v)
		}
		f.PutLane(dst.Field("Strands_Starts"), across(f, "VPADDW", start, 2))
		f.PutLane(dst.Field("Strands_Squares"), larger(f, across(f, "VPADDUSW", squares, 1)))
		f.Advance(at, stride)
		f.Advance(dst, dstStride)
	})
}

// narrowed does to each byte what quant.Narrow does.
func narrowed(f *asm.Func, v asm.Reg) asm.Reg {
	scaled := func(factors int) asm.Reg {
		return f.Op("VPADDW", words(f, 128, 128), f.Op("VPMADDUBSW", v, f.Reg(words(f, factors, factors))))
	}
	const factor = quant.NarrowRatio * 256
	even := f.Op("VPSRLW", 8, scaled(factor))
	return f.Op("VPOR", f.Op("VPAND", words(f, 0xff00, 0xff00), scaled(factor<<8)), even)
}

// preparePanel narrows and lifts a panel's weights, and writes each block's starts. In Room
// it leaves the largest sum of squares, or the largest uint16 if a step could saturate.
func preparePanel(f *asm.Func) {
	const vectors = 2
	w, blocks, dst := f.Word("panel", "*byte"), f.Word("blocks", "int"), f.Word("dst", "*PanelStrands")
	f.Repeat(blocks, func() {
		starts, squares, worst := f.Zeros(vectors), f.Zeros(vectors), f.Zero()
		f.Repeat(quant.Block/8, func() {
			for i := range vectors {
				first, last := w.At(i*f.Width()), w.At((vectors+i)*f.Width())
				signed, lifted := narrowed(f, f.Reg(first)), narrowed(f, f.Reg(last))
				addSquares(f, f.Reg(squares[i]), signed)
				addSquares(f, f.Reg(squares[i]), lifted)
				lifted = f.Op("VPADDB", bytes(f, lift), lifted)
				f.Put(first, signed)
				f.Put(last, lifted)
				f.Emit("VPSUBW", f.Op("VPMADDUBSW", signed, lifted), starts[i], starts[i])

				// The step's largest result of either sign, whatever the activations.
				limit := f.Reg(bytes(f, quant.NarrowRange))
				most := f.Op("VPADDB", limit, lifted)
				for _, op := range []string{"VPADDB", "VPSUBB"} {
					size := f.Op("VPMAXSB", bytes(f, 0), f.Op(op, signed, limit))
					f.Emit("VPMAXSW", f.Op("VPMADDUBSW", size, most), worst, worst)
				}
			}
			f.Advance(w, 2*vectors*f.Width())
		})
		f.Store(dst.Field("PanelStrands_Starts"), starts)
		saturates := f.Op("VPCMPEQW", words(f, math.MaxInt16, math.MaxInt16), worst)
		largest := f.Op("VPOR", saturates, f.Op("VPMAXUW", squares[0], squares[1]))
		f.PutLane(dst.Field("PanelStrands_Room"), larger(f, across(f, "VPMAXUW", largest, 1)))
		f.Advance(dst, "$PanelStrands__size")
	})
}
