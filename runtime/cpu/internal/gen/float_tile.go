package main

import "github.com/jetcap/jetcap/runtime/cpu/internal/asm"

// tile has a group of vectors for each row of a product.
type tile []asm.Group

func newTile(rows int, row func(r int) asm.Group) tile {
	t := make(tile, rows)
	for r := range t {
		t[r] = row(r)
	}
	return t
}

const cacheLine = 64 // bytes

// prefetchTile asks for the place of a tile's result, which is needed last.
func prefetchTile(f *asm.Func, dst asm.Reg, stride asm.Mem, rows, vectors int) {
	at, step := f.Scalar(dst), f.Bytes(stride)
	for range rows {
		for offset := 0; offset < vectors*f.Width(); offset += cacheLine {
			f.Prefetch(at.At(offset), 1)
		}
		f.Advance(at, step)
	}
}

// finish writes the rows of t from dst on, or adds them there, and moves dst past them.
func (t tile) finish(f *asm.Func, dst, stride asm.Reg, accumulate asm.Mem) {
	put := f.NewLabel("put")
	f.Unless(accumulate, put)
	at := f.Scalar(dst)
	for _, row := range t {
		for i, old := range f.Memory(at.At(0), len(row)) {
			f.Binary(asm.Add, f.Reg(row[i]), f.Reg(row[i]), old)
		}
		f.Advance(at, stride)
	}
	f.Place(put)
	for _, row := range t {
		f.Store(dst.At(0), row)
		f.Advance(dst, stride)
	}
}

// arithmetic is what a kernel of kernel.FloatTile does with its 32-bit words.
type arithmetic struct {
	load        func(asm.Mem) asm.Reg
	addMultiple func(sum, v, factor asm.Reg)
	toFloat     func(sums asm.Group) asm.Group
}

func floatTile(rows, vectors int) func(*asm.Func) {
	return func(f *asm.Func) {
		wordTile(f, rows, vectors, arithmetic{f.Factor, f.AddMultiple, f.Load})
	}
}

// int16Tile takes each word for two int16 values.
func int16Tile(rows, vectors int, addMultiple func(f *asm.Func, sum, v, factor asm.Reg)) func(*asm.Func) {
	return func(f *asm.Func) {
		wordTile(f, rows, vectors, arithmetic{
			load:        f.Splat,
			addMultiple: func(sum, v, factor asm.Reg) { addMultiple(f, sum, v, factor) },
			toFloat:     func(sums asm.Group) asm.Group { return f.Map(asm.ToFloat, sums) },
		})
	}
}

func multiplyPairs(f *asm.Func, sum, v, factor asm.Reg) {
	f.Binary(asm.AddInt, sum, sum, f.Op("VPMADDWD", factor, v))
}

func dotPairs(f *asm.Func, sum, v, factor asm.Reg) { f.Emit("VPDPWSSD", factor, v, sum) }

// wordTile reads A through a pointer for every fourth row, and indices for the rows between.
func wordTile(f *asm.Func, rows, vectors int, math arithmetic) {
	const rowsPerPointer, unroll = 4, 4
	t := f.Word("t", "*FloatTile")
	field := func(name string) asm.Mem { return t.Field("FloatTile_%s", name) }
	a, dst, depthStep := f.Scalar(field("A")), f.Scalar(field("Dst")), f.Bytes(field("DepthStep"))
	indices := make([]asm.Reg, rowsPerPointer)
	for i := 1; i < len(indices); i++ {
		indices[i] = f.Scalar(field("RowStep"))
		f.Times(indices[i], 4*i)
	}
	f.Repeat(field("Tiles"), func() {
		prefetchTile(f, dst, field("Stride"), rows, vectors)
		var pointers []asm.Reg
		var starts []asm.Mem
		for r := range rows {
			if r%rowsPerPointer == 0 {
				pointers = append(pointers, f.Scalar(a))
			}
			starts = append(starts, pointers[r/rowsPerPointer].Indexed(indices[r%rowsPerPointer]))
			f.Advance(a, indices[1])
		}
		b, left, sums := f.Scalar(field("B")), f.Scalar(field("Depth")), newTile(rows, func(int) asm.Group { return f.Zeros(vectors) })
		step := func(i int) {
			columns := f.Load(f.Memory(b.At(i*vectors*f.Width()), vectors))
			for r, row := range sums {
				factor := math.load(starts[r])
				for c, sum := range row {
					math.addMultiple(f.Reg(sum), f.Reg(columns[c]), factor)
				}
			}
			for _, p := range pointers {
				f.Advance(p, depthStep)
			}
		}
		for _, steps := range []int{unroll, 1} {
			f.While(left, steps, func() {
				for i := range steps {
					step(i)
				}
				f.Advance(b, steps*vectors*f.Width())
			})
		}
		by := asm.Group{f.Splat(field("Scale"))}
		results := newTile(rows, func(r int) asm.Group { return f.Do(asm.Mul, math.toFloat(sums[r]), by) })
		results.finish(f, dst, f.Bytes(field("Stride")), field("Accumulate"))
	})
}
