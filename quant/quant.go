// Package quant defines jetcap's int8 formats and their arithmetic.
//
// Weights are symmetric with one scale a row. Activations are symmetric too,
// and are quantized as they are used, with one scale for each [Block] of
// values. Both are first turned by [Rotate], which leaves their inner products
// as they were and spreads out the few huge channels that transformers grow.
package quant

import "math"

// Block is the number of neighbouring activations that share a scale.
const Block = 128

// FullRange is the largest magnitude of a quantized value: all of int8 but -128. Stored
// weights always have it.
const FullRange = 127

// Matrix is a row-major int8 matrix. Row r stands for Scales[r] × its Values,
// turned back by [Rotate].
type Matrix struct {
	Rows, Cols int
	Values     []int8
	Scales     []float32
}

// QuantizeRows rotates each row of a row-major matrix and rounds it to int8.
func QuantizeRows(x []float32, rows, cols int) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Values: make([]int8, rows*cols), Scales: make([]float32, rows)}
	row := make([]float32, cols)
	for r := range rows {
		Rotate(row, x[r*cols:][:cols])
		m.Scales[r] = Quantize(m.Values[r*cols:][:cols], row, FullRange)
	}
	return m
}

// Slice returns rows [from, to), which share m's memory.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{Rows: to - from, Cols: m.Cols, Values: m.Values[from*m.Cols : to*m.Cols], Scales: m.Scales[from:to]}
}

// Dequantize returns the values that m stands for, row-major.
func (m Matrix) Dequantize() []float32 {
	x := make([]float32, len(m.Values))
	for r, scale := range m.Scales {
		row := x[r*m.Cols:][:m.Cols]
		for c := range row {
			row[c] = scale * float32(m.Values[r*m.Cols+c])
		}
		Rotate(row, row)
	}
	return x
}

// MinPeak is the least magnitude that is scaled up to the whole range. It
// keeps the reciprocal of a scale finite when every value is zero.
const MinPeak = 1e-30

// Quantize rounds x to integers in [-limit, limit], ties to even, writes them
// to dst and returns their scale.
func Quantize(dst []int8, x []float32, limit int) float32 {
	peak := float32(MinPeak)
	for _, v := range x {
		if a := math.Float32frombits(math.Float32bits(v) &^ (1 << 31)); a > peak {
			peak = a
		}
	}
	inverse := float32(limit) / peak
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = int8(math.RoundToEven(float64(v * inverse)))
	}
	return peak / float32(limit)
}

// Subtract takes from x what [Quantize] made of it, which leaves the rounding errors.
func Subtract(x []float32, values []int8, scale float32) {
	for i := range x {
		x[i] -= float32(scale * float32(values[i])) // the conversion forbids a fused multiply-add
	}
}

// Dot returns the exact inner product of two int8 vectors.
func Dot(a, b []int8) int32 {
	b = b[:len(a)]
	var sum int32
	for i, v := range a {
		sum += int32(v) * int32(b[i])
	}
	return sum
}
