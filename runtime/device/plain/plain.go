// Package plain is the specification of the ops in package device: each is the
// shortest Go that says what it means, on one thread, summing in float64.
//
// It is far too slow to caption with. Tests hold the other devices to it, and
// package cpu shares its memory and the ops that take no time.
package plain

import (
	"slices"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
)

// Device implements [device.Trainer] in host memory.
type Device struct {
	activationRange int
	scaler          *scaler
}

var _ device.Trainer = Device{}

// New returns a device that quantizes activations to the given range.
func New(activationRange int) Device {
	return Device{activationRange: activationRange, scaler: new(scaler)}
}

type (
	floats  struct{ values []float32 }
	indices struct{ values []int32 }
)

// Values returns the memory of a matrix made by this package, from its first
// value on.
func Values(m device.Matrix) []float32 { return m.Memory.(*floats).values[m.Offset:] }

// Row returns one row of a matrix made by this package.
func Row(m device.Matrix, r int) []float32 { return Values(m)[r*m.Stride:][:m.Cols] }

// Ints returns the memory of a vector made by this package.
func Ints(v device.Indices) []int32 { return v.Memory.(*indices).values[:v.Len] }

// Name implements [device.Device].
func (Device) Name() string { return "plain" }

// ActivationRange implements [device.Device].
func (d Device) ActivationRange() int { return d.activationRange }

// NewMatrix implements [device.Device].
func (Device) NewMatrix(rows, cols int) device.Matrix {
	return Wrap(make([]float32, rows*cols), rows, cols)
}

// Wrap returns a matrix whose memory is values.
func Wrap(values []float32, rows, cols int) device.Matrix {
	return device.Matrix{Memory: &floats{values}, Rows: rows, Cols: cols, Stride: cols}
}

// NewIndices implements [device.Device].
func (Device) NewIndices(n int) device.Indices {
	return device.Indices{Memory: &indices{make([]int32, n)}, Len: n}
}

// NewWeights implements [device.Device].
func (d Device) NewWeights(w quant.Matrix) device.Weights {
	if d.activationRange < quant.FullRange {
		w = w.Narrow()
	}
	w.Values, w.Scales = slices.Clone(w.Values), slices.Clone(w.Scales)
	return device.Weights{Int8: &w}
}

// Upload implements [device.Device].
func (Device) Upload(dst device.Matrix, src []float32) {
	for r := range dst.Rows {
		copy(Row(dst, r), src[r*dst.Cols:][:dst.Cols])
	}
}

// UploadIndices implements [device.Device].
func (Device) UploadIndices(dst device.Indices, src []int32) { copy(Ints(dst)[:len(src)], src) }

// Download implements [device.Device].
func (Device) Download(dst []float32, src device.Matrix) error {
	for r := range src.Rows {
		copy(dst[r*src.Cols:][:src.Cols], Row(src, r))
	}
	return nil
}

// Wait implements [device.Device]. Ops have finished when they return.
func (Device) Wait() error { return nil }

// Close implements [device.Device]. The garbage collector frees the memory.
func (Device) Close() error { return nil }
