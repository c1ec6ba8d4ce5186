package main

import "github.com/jetcap/jetcap/runtime/cpu/internal/asm"

// eachListed declares the parameters that the kernels of kernel.Rows share, and runs body for each
// listed row. It is given the addresses of x, of the row and of the row's weight, and may move the first two.
func eachListed(f *asm.Func, body func(x, row asm.Reg, n, weight asm.Mem)) {
	x, n := f.Floats("x")
	weight, first, stride := f.Word("weights", "*float32"), f.Word("first", "*float32"), f.Bytes(f.Word("stride", "int"))
	list := f.Word("list", "*int")
	f.Repeat(f.Word("count", "int"), func() {
		row := f.Scalar(list.At(0))
		f.Times(row, stride)
		f.Advance(row, first)
		body(f.Scalar(x), row, n, weight.At(0))
		f.Advance(list, 8)
		f.Advance(weight, 4)
	})
}

func dots(f *asm.Func) {
	eachListed(f, func(x, row asm.Reg, n, weight asm.Mem) {
		f.PutLane(weight, f.Reg(f.Do(asm.Add, innerProduct(f, x, row, n), asm.Group{f.Splat(weight)})[0]))
	})
}

func combine(f *asm.Func) {
	eachListed(f, func(x, row asm.Reg, n, weight asm.Mem) { axpy(f, x, row, n, asm.Group{f.Splat(weight)}) })
}

func spread(f *asm.Func) {
	eachListed(f, func(x, row asm.Reg, n, weight asm.Mem) { axpy(f, row, x, n, asm.Group{f.Splat(weight)}) })
}

func copyRows(f *asm.Func) {
	dst, dstStride := f.Word("dst", "*float32"), f.Bytes(f.Word("dstStride", "int"))
	src, srcStride := f.Word("src", "*float32"), f.Bytes(f.Word("srcStride", "int"))
	rows, cols := f.Word("rows", "int"), f.Word("cols", "int")
	f.Repeat(rows, func() {
		to, from := f.Scalar(dst), f.Scalar(src)
		f.Sweep(cols, func(k int) { f.Store(to.At(0), f.Memory(from.At(0), k)) }, to, from)
		f.Advance(dst, dstStride)
		f.Advance(src, srcStride)
	})
}
