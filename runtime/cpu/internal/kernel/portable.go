package kernel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
)

// The tile of both portable GEMM kernels.
const portableRows, portableCols = 2, 4

// Portable is the kernels in Go, which run anywhere and define the others.
var Portable = &Set{
	Name:  "go",
	Int8:  Int8Kernel{Rows: portableRows, Cols: portableCols, Group: quant.Block, Run: int8TileGo},
	Float: FloatKernel{Rows: portableRows, Cols: portableCols, Run: floatTileGo},
	vector: vector{
		lanes: 1, dot: dotGo, addScaled: addScaledGo, multiply: multiplyGo, scale: scaleGo,
		peak: slices.Max[[]float32], exp: expGo, gelu: geluGo, geluBackward: geluBackwardGo,
		normalize: normalizeGo, adam: adamGo, rotate: quant.Rotate, quantize: quantizeGo, transpose: transposeGo,
		dropout: dropoutGo, copyRows: copyRowsGo, dots: dotsGo, combine: combineGo, spread: spreadGo,
	},
}

func int8TileGo(t *Int8Tile) {
	rows := t.Tiles * portableRows
	a := unsafe.Slice(t.A, t.Blocks*rows)
	w := unsafe.Slice((*int8)(unsafe.Pointer(t.W)), t.Blocks*portableCols*quant.Block)
	scales, bias := unsafe.Slice(t.Scales, portableCols), unsafe.Slice(t.Bias, portableCols)
	dst := unsafe.Slice(t.Dst, (rows-1)*t.Stride+portableCols)
	for r := range rows {
		for c := range portableCols {
			var sum float32
			for b := range t.Blocks {
				block := &a[(r/portableRows*t.Blocks+b)*portableRows+r%portableRows]
				sum += block.Scale * float32(quant.Dot(block.Values[:], w[(b*portableCols+c)*quant.Block:]))
			}
			store(&dst[r*t.Stride+c], sum*scales[c]+bias[c], t.Accumulate)
		}
	}
}

func floatTileGo(t *FloatTile) {
	rows := t.Tiles * portableRows
	a := unsafe.Slice(t.A, (rows-1)*t.RowStep+(t.Depth-1)*t.DepthStep+1)
	b := unsafe.Slice((*[portableCols]float32)(unsafe.Pointer(t.B)), t.Depth)
	dst := unsafe.Slice(t.Dst, (rows-1)*t.Stride+portableCols)
	for r := range rows {
		var s0, s1, s2, s3 float32
		for k := range b {
			v := a[r*t.RowStep+k*t.DepthStep]
			s0, s1, s2, s3 = s0+v*b[k][0], s1+v*b[k][1], s2+v*b[k][2], s3+v*b[k][3]
		}
		for c, sum := range [portableCols]float32{s0, s1, s2, s3} {
			store(&dst[r*t.Stride+c], t.Scale*sum, t.Accumulate)
		}
	}
}

func store(dst *float32, v float32, accumulate bool) {
	if accumulate {
		v += *dst
	}
	*dst = v
}

func dotGo(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func addScaledGo(dst, x []float32, scale float32) {
	for i := range dst {
		dst[i] += scale * x[i]
	}
}

func multiplyGo(dst, x []float32) {
	for i := range dst {
		dst[i] *= x[i]
	}
}

func scaleGo(x []float32, scale float32) {
	for i := range x {
		x[i] *= scale
	}
}

// expFloor is the least exponent whose power counts. Anything smaller is zero,
// so that a mask stays exact and a softmax holds no slow, denormal numbers.
const expFloor = -64

func expGo(x []float32, shift, scale float32) (sum float32) {
	for i, v := range x {
		x[i] = 0
		v = scale * (v - shift)
		if v >= expFloor {
			x[i] = float32(math.Exp(float64(v)))
		}
		sum += x[i]
	}
	return sum
}

// GELU(x) = x σ(geluLinear x + geluCubic x³), since 1 + tanh(u) = 2σ(2u).
const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = geluLinear * 0.044715
)

func geluGate(x float32) float32 {
	return float32(1 / (1 + math.Exp(float64(-x*(geluLinear+geluCubic*x*x)))))
}

func geluGo(dst, x []float32) {
	for i := range dst {
		dst[i] = x[i] * geluGate(x[i])
	}
}

func geluBackwardGo(grad, x []float32) {
	for i := range grad {
		v, gate := x[i], geluGate(x[i])
		grad[i] *= gate + v*gate*(1-gate)*(geluLinear+3*geluCubic*v*v)
	}
}

func normalizeGo(dst, x, gain, bias []float32, count, eps float32) {
	x = x[:len(dst)]
	var mean, variance float32
	for _, v := range x {
		mean += v
	}
	mean /= count
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	inverse := 1 / sqrt(variance/count+eps)
	for i, v := range x {
		dst[i] = (v-mean)*inverse*gain[i] + bias[i]
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func adamGo(w, g, m, v []float32, s *AdamStep) {
	for i := range w {
		m[i] = s.Beta1*m[i] + s.Gain1*g[i]
		v[i] = s.Beta2*v[i] + s.Gain2*g[i]*g[i]
		w[i] = s.Keep*w[i] - s.Rate*m[i]/(sqrt(v[i])+s.Eps)
	}
}

func dropoutGo(dst, x []float32, mask *Mask) {
	for i, v := range x {
		dst[i] = v * 0 // which keeps a NaN
		if float32(device.DropoutDraw(mask.Seed, mask.Place+uint32(i))) >= mask.Least {
			dst[i] = v * mask.Scale
		}
	}
}

func transposeGo(dst *float32, dstStride int, src *float32, srcStride, n int) {
	to, from := unsafe.Slice(dst, (n-1)*dstStride+4), unsafe.Slice(src, 3*srcStride+n)
	for c := range n {
		*(*[4]float32)(to[c*dstStride:]) = [4]float32{from[c], from[srcStride+c], from[2*srcStride+c], from[3*srcStride+c]}
	}
}

func quantizeGo(x []float32, dst *Block, stride int, limit float32) {
	n := len(x) / quant.Block
	blocks := unsafe.Slice(dst, (n-1)*stride+1)
	for b := range n {
		quantizeBlock(&blocks[b*stride], x[b*quant.Block:][:quant.Block], int(limit))
	}
}

func quantizeBlock(dst *Block, x []float32, limit int) {
	*dst = Block{}
	dst.Scale = quant.Quantize(dst.Values[:], x, limit)
	for _, v := range dst.Values {
		dst.Offset -= 128 * int32(v)
	}
}
