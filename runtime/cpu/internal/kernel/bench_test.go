package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/jetcap/jetcap/quant"
)

// BenchmarkKernels times each kernel with its operands in the first cache: the ceiling for
// the ops that are built on it. Package limit times the int8 tiles.
func BenchmarkKernels(b *testing.B) {
	const n, depth, tiles = 768, 64, 4
	random := rand.New(rand.NewPCG(1, 2))
	for _, set := range Supported() {
		run := func(name, unit string, work int, f func()) {
			b.Run(set.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(float64(b.N)*float64(work)/float64(b.Elapsed().Nanoseconds()), unit)
			})
		}
		tile := func(name string, k *FloatKernel, macs int) {
			a, panel, dst := make([]float32, tiles*k.Rows*depth), Aligned[float32](depth*k.Cols), Aligned[float32](tiles*k.Rows*k.Cols)
			t := &FloatTile{A: &a[0], RowStep: depth, DepthStep: 1, B: &panel[0], Tiles: tiles, Depth: depth, Dst: &dst[0], Stride: k.Cols}
			run(name, "GMAC/s", macs*len(dst)*depth, func() { k.Run(t) })
		}
		tile("float", &set.Float, 1)
		if set.Int16 != nil {
			tile("int16", &set.Int16.FloatKernel, 2)
		}
		x, out, blocks := noise(random, n), Aligned[float32](n), make([]Block, n/quant.Block)
		run("gelu", "Gvalue/s", n, func() { set.GELU(out, x) })
		run("softmax", "Gvalue/s", n, func() { set.Softmax(out, 1) })
		run("normalize", "Gvalue/s", n, func() { set.Normalize(out, x, x, x, 1) })
		run("rotate", "Gvalue/s", n, func() { set.Rotate(out, x) })
		run("quantize", "Gvalue/s", n, func() { set.Quantize(blocks, 1, x, quant.FullRange) })
	}
}
