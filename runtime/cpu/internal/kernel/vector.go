package kernel

import "github.com/jetcap/jetcap/quant"

// Lanes is a whole number of every set's vectors.
const Lanes = 16

// vector is the element-wise kernels. They take whole vectors. The length of the first
// slice counts, and may be zero unless a comment says otherwise.
type vector struct {
	lanes int
	// narrower takes the values that are left over. The portable kernels leave none.
	narrower *vector

	dot          func(a, b []float32) float32
	addScaled    func(dst, x []float32, scale float32)
	multiply     func(dst, x []float32)
	scale        func(x []float32, scale float32)
	peak         func(x []float32) float32 // never empty
	exp          func(x []float32, shift, scale float32) float32
	gelu         func(dst, x []float32)
	geluBackward func(grad, x []float32)
	normalize    func(dst, x, gain, bias []float32, count, eps float32) // count is the length
	adam         func(w, g, m, v []float32, step *AdamStep)
	dropout      func(dst, x []float32, mask *Mask)
	rotate       func(dst, x []float32) // whole runs of quant.Turn
	copyRows     func(dst *float32, dstStride int, src *float32, srcStride, rows, cols int)

	dots, combine, spread listedKernel

	// transpose turns four rows of n values into n rows of four.
	transpose func(dst *float32, dstStride int, src *float32, srcStride, n int)
	// quantize takes whole blocks, at least one, and writes every stride-th
	// Block from dst on.
	quantize func(x []float32, dst *Block, stride int, limit float32)
}

// AdamStep holds the coefficients of
//
//	m = Beta1 m + Gain1 g;  v = Beta2 v + Gain2 g²;  w = Keep w − Rate m / (√v + Eps)
type AdamStep struct {
	Beta1, Gain1, Beta2, Gain2, Keep, Rate, Eps float32
}

// Mask is a dropout's, from a place on. A value stays, times Scale, if its
// device.DropoutDraw is at least Least.
type Mask struct {
	Seed, Place  uint32
	Least, Scale float32
}

func (k *vector) whole(x []float32) int { return len(x) & -k.lanes }

// Dot returns the inner product of a and b.
func (k *vector) Dot(a, b []float32) float32 {
	n := k.whole(a)
	sum := k.dot(a[:n], b[:n])
	if n < len(a) {
		sum += k.narrower.Dot(a[n:], b[n:])
	}
	return sum
}

// AddScaled adds scale × x to dst.
func (k *vector) AddScaled(dst, x []float32, scale float32) {
	n := k.whole(dst)
	k.addScaled(dst[:n], x[:n], scale)
	if n < len(dst) {
		k.narrower.AddScaled(dst[n:], x[n:], scale)
	}
}

// Multiply multiplies dst by x, value by value.
func (k *vector) Multiply(dst, x []float32) {
	n := k.whole(dst)
	k.multiply(dst[:n], x[:n])
	if n < len(dst) {
		k.narrower.Multiply(dst[n:], x[n:])
	}
}

// Scale multiplies x by a number.
func (k *vector) Scale(x []float32, scale float32) {
	n := k.whole(x)
	k.scale(x[:n], scale)
	if n < len(x) {
		k.narrower.Scale(x[n:], scale)
	}
}

// Peak returns the largest value of x, which is not empty.
func (k *vector) Peak(x []float32) float32 {
	switch n := k.whole(x); n {
	case len(x):
		return k.peak(x)
	case 0:
		return k.narrower.Peak(x)
	default:
		return max(k.peak(x[:n]), k.narrower.Peak(x[n:]))
	}
}

// Exp replaces x by exp(scale × (x − shift)), which must be at most 1, and returns its sum.
// What would be under e^[expFloor] is zero.
func (k *vector) Exp(x []float32, shift, scale float32) float32 {
	n := k.whole(x)
	sum := k.exp(x[:n], shift, scale)
	if n < len(x) {
		sum += k.narrower.Exp(x[n:], shift, scale)
	}
	return sum
}

// Softmax replaces x, which is not empty, by softmax(scale × x) for a positive scale.
func (k *vector) Softmax(x []float32, scale float32) { k.Scale(x, 1/k.Exp(x, k.Peak(x), scale)) }

// GELU sets dst to the tanh GELU of x, which may be dst.
func (k *vector) GELU(dst, x []float32) {
	n := k.whole(dst)
	k.gelu(dst[:n], x[:n])
	if n < len(dst) {
		k.narrower.GELU(dst[n:], x[n:])
	}
}

// GELUBackward multiplies grad by the slope of GELU at x.
func (k *vector) GELUBackward(grad, x []float32) {
	n := k.whole(grad)
	k.geluBackward(grad[:n], x[:n])
	if n < len(grad) {
		k.narrower.GELUBackward(grad[n:], x[n:])
	}
}

// Normalize sets dst to the layer norm of x, which may be dst.
func (k *vector) Normalize(dst, x, gain, bias []float32, eps float32) {
	n := k.whole(dst)
	if n < len(dst) {
		k.narrower.Normalize(dst, x, gain, bias, eps)
		return
	}
	k.normalize(dst, x[:n], gain[:n], bias[:n], float32(n), eps)
}

// Adam updates the weights w and the moments m and v from the gradient g.
func (k *vector) Adam(w, g, m, v []float32, step *AdamStep) {
	n := k.whole(w)
	k.adam(w[:n], g[:n], m[:n], v[:n], step)
	if n < len(w) {
		k.narrower.Adam(w[n:], g[n:], m[n:], v[n:], step)
	}
}

// Dropout sets dst to x, which may be dst, under a mask, which it moves past them.
func (k *vector) Dropout(dst, x []float32, mask *Mask) {
	n := k.whole(dst)
	k.dropout(dst[:n], x[:n], mask)
	mask.Place += uint32(n)
	if n < len(dst) {
		k.narrower.Dropout(dst[n:], x[n:], mask)
	}
}

// Rotate does what quant.Rotate does, bit for bit.
func (k *vector) Rotate(dst, x []float32) {
	n := len(x) / quant.Turn * quant.Turn
	k.rotate(dst[:n], x[:n])
	copy(dst[n:], x[n:])
}

// Transpose sets dst, whose rows have width values, to the transpose of rows×cols values of
// src, whose rows start stride apart. Zeros fill each row of dst.
func (k *vector) Transpose(dst []float32, width int, src []float32, stride, rows, cols int) {
	dst, src = dst[:cols*width], src[:(rows-1)*stride+cols]
	if rows < width {
		clear(dst)
	}
	wholeRows, wholeCols := rows&^3, cols&-k.lanes
	for r := 0; r < wholeRows && wholeCols > 0; r += 4 {
		k.transpose(&dst[r], width, &src[r*stride], stride, wholeCols)
	}
	for r := range rows {
		done := wholeCols
		if r >= wholeRows {
			done = 0
		}
		for c := done; c < cols; c++ {
			dst[c*width+r] = src[r*stride+c]
		}
	}
}

// Quantize does what quant.Quantize does to each block of x, bit for bit, into
// every stride-th Block of dst. A short last block is filled with zeros.
func (k *vector) Quantize(dst []Block, stride int, x []float32, limit int) {
	blocks := len(x) / quant.Block
	if blocks > 0 {
		_ = dst[(blocks-1)*stride]
		k.quantize(x[:blocks*quant.Block], &dst[0], stride, float32(limit))
	}
	if rest := x[blocks*quant.Block:]; len(rest) > 0 {
		quantizeBlock(&dst[blocks*stride], rest, limit)
	}
}
