// Package nn holds the networks, written once for every device and for both
// captioning and training: a vision transformer that encodes the picture, and a
// Transformer-XL with a latent tag for each word that describes it.
package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetcap/jetcap/quant"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/weights"
)

// Role tells how a tensor is initialised, decayed and quantized.
type Role int

// The roles of tensors.
const (
	RoleWeights      Role = iota // of a dense layer, and fit for int8
	RoleExactWeights             // a matrix that stays float32
	RoleGain                     // starts at one
	RoleBias                     // starts at zero
)

// Spec describes one tensor of a network.
type Spec struct {
	Name       string
	Rows, Cols int
	Role       Role
}

// Source gives a network its tensors, each of the shape [Rows, Cols].
type Source func(Spec) (weights.Tensor, error)

// FileSource reads tensors from a model file.
func FileSource(f *weights.File) Source {
	return func(s Spec) (weights.Tensor, error) { return f.Tensor(s.Name) }
}

// RandomSource gives the tensors of an untrained network.
func RandomSource(seed uint64) Source {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(s Spec) (weights.Tensor, error) {
		values := make([]float32, s.Rows*s.Cols)
		for i := range values {
			switch s.Role {
			case RoleWeights, RoleExactWeights:
				values[i] = float32(random.NormFloat64() / math.Sqrt(3*float64(s.Cols)))
			case RoleGain:
				values[i] = 1
			}
		}
		return s.Tensor(values), nil
	}
}

// Quantized gives the tensors of another source, in int8 where their role allows.
func Quantized(source Source) Source {
	return func(s Spec) (weights.Tensor, error) {
		t, err := s.Read(source)
		if err != nil || s.Role != RoleWeights || t.Int8 != nil {
			return t, err
		}
		m := quant.QuantizeRows(t.Float, s.Rows, s.Cols)
		return weights.Tensor{Shape: t.Shape, Int8: &m}, nil
	}
}

func dequantized(source Source) Source {
	return func(s Spec) (weights.Tensor, error) {
		t, err := s.Read(source)
		if err != nil {
			return t, err
		}
		return s.Tensor(t.Values()), nil
	}
}

// Tensor wraps row-major values in the spec's shape.
func (s Spec) Tensor(values []float32) weights.Tensor {
	return weights.Tensor{Shape: []int{s.Rows, s.Cols}, Float: values}
}

// Read gets the tensor from a source and checks its shape.
func (s Spec) Read(source Source) (weights.Tensor, error) {
	t, err := source(s)
	if err == nil && !slices.Equal(t.Shape, []int{s.Rows, s.Cols}) {
		err = fmt.Errorf("tensor %s has the shape %v, but the model's settings call for [%d %d]", s.Name, t.Shape, s.Rows, s.Cols)
	}
	return t, err
}

// loader puts a network's tensors on a device. Its first error sticks, so that
// a network's constructor reads as a list of its layers. With no source it only
// collects their specs.
type loader struct {
	dev    device.Device
	source Source
	specs  []Spec
	floats []device.Matrix // beside specs; absent for packed weights
	err    error
}

func (l *loader) read(s Spec) (t weights.Tensor, ok bool) {
	l.specs, l.floats = append(l.specs, s), append(l.floats, device.Matrix{})
	if l.source == nil || l.err != nil {
		return t, false
	}
	t, l.err = s.Read(l.source)
	return t, l.err == nil
}

func (l *loader) upload(t weights.Tensor) device.Matrix {
	m := l.dev.NewMatrix(t.Shape[0], t.Shape[1])
	l.floats[len(l.floats)-1] = m
	if t.Int8 == nil {
		l.dev.Upload(m, t.Float)
		return m
	}
	const step = 256 // rows, so that the heap never holds the whole matrix in float32
	for from := 0; from < m.Rows; from += step {
		to := min(from+step, m.Rows)
		l.dev.Upload(m.Slice(from, to), t.Int8.Slice(from, to).Dequantize())
	}
	return m
}

func (l *loader) matrix(name string, rows, cols int, role Role) device.Matrix {
	t, ok := l.read(Spec{name, rows, cols, role})
	if !ok {
		return device.Matrix{}
	}
	return l.upload(t)
}

// weights keeps the precision that the source has.
func (l *loader) weights(name string, out, in int, role Role) device.Weights {
	switch t, ok := l.read(Spec{name, out, in, role}); {
	case !ok:
		return device.Weights{}
	case t.Int8 != nil:
		return l.dev.NewWeights(*t.Int8)
	default:
		return device.Weights{Float: l.upload(t)}
	}
}

// embedding loads a table that is both looked up and multiplied by.
func (l *loader) embedding(name string, rows, cols int) (device.Matrix, device.Weights) {
	t, ok := l.read(Spec{name, rows, cols, RoleWeights})
	if !ok {
		return device.Matrix{}, device.Weights{}
	}
	table := l.upload(t)
	if t.Int8 != nil {
		return table, l.dev.NewWeights(*t.Int8)
	}
	return table, device.Weights{Float: table}
}

func (l *loader) norm(name string, width int) device.Norm {
	return device.Norm{Gain: l.matrix(name+".gain", 1, width, RoleGain), Bias: l.matrix(name+".bias", 1, width, RoleBias)}
}

func (l *loader) dense(name string, out, in int, role Role) dense {
	return dense{weights: l.weights(name+".weight", out, in, role), bias: l.matrix(name+".bias", 1, out, RoleBias)}
}
