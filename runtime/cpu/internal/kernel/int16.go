package kernel

// Int16Kernel multiplies matrices that have been rounded to int16, where that is faster than float32.
//
// A word holds two values, in the memory of one float32. The product of two words is the sum
// of their values' products, so any two places in the inner dimension may share a word, if both
// factors agree. Words are packed and multiplied as floats are, in panels as wide, and sums
// must fit in int32.
type Int16Kernel struct {
	FloatKernel
	// Magnitude returns the largest in some rows, at least one, of whole half-panels.
	Magnitude func(x *float32, stride, rows, cols int) float32
	Pair      func(*Pairing)
}

// Pairing makes words, in at least one row of whole half-panels. Results must fit in int16.
//
//	Dst[r, c] = round(Scale × Low[r, c]), round(Scale × High[r, c])
type Pairing struct {
	Dst, Low, High    *float32 // Dst may be Low
	DstStride, Stride int      // in values
	Rows, Cols        int
	Scale             float32
}
