// Package bridge carries a sentence's features over to where those of a photo of
// it would lie. The two towers agree only roughly, even with their means removed,
// and a photo holds much that no caption says. Photos with captions show both how
// the towers differ and what a caption leaves out.
package bridge

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/jetcap/jetcap/runtime/device"
)

const (
	// ridge holds the map near a multiple of the identity, in the directions that
	// the pairs hardly cover. Its unit is the variance of a feature.
	ridge = 0.5
	chunk = 1024 // rows that cross at a time
)

// Bridge is a linear map from sentences' features to photos'.
type Bridge struct {
	dev          device.Device
	weights      device.Matrix // width×width
	input, image device.Matrix // chunk×width
}

// Fit learns from pairs: row i of sentences describes row i of photos. Both have
// width values to a row, of mean 0 and variance 1. It also returns by how much
// the bridge misses each photo.
func Fit(dev device.Device, sentences, photos []float32, width int) (b *Bridge, misses [][]float32, err error) {
	pairs := len(sentences) / width
	s, p, product := dev.NewMatrix(pairs, width), dev.NewMatrix(pairs, width), dev.NewMatrix(width, width)
	dev.Upload(s, sentences)
	dev.Upload(p, photos)
	values := make([]float32, width*width)
	var covariances [2]*mat.Dense // of the sentences with themselves, and with the photos
	for i, with := range []device.Matrix{s, p} {
		dev.MatMul(device.MatMul{Dst: product, A: s, B: with, TransposeA: true, Scale: 1 / float32(pairs)})
		if err := dev.Download(values, product); err != nil {
			return nil, nil, err
		}
		covariances[i] = mat.NewDense(width, width, convert[float64](values))
	}
	weights, err := solve(covariances[0], covariances[1])
	if err != nil {
		return nil, nil, err
	}
	b = &Bridge{dev: dev, weights: product, input: dev.NewMatrix(chunk, width), image: dev.NewMatrix(chunk, width)}
	dev.Upload(b.weights, convert[float32](weights.RawMatrix().Data))

	crossed := slices.Clone(sentences)
	if err := b.Cross(crossed); err != nil {
		return nil, nil, err
	}
	for i, v := range photos {
		crossed[i] = v - crossed[i]
	}
	return b, slices.Collect(slices.Chunk(crossed, width)), nil
}

// solve returns the W that minimises mean |p - s W|² + ridge |W - a I|², where a I
// is the best of the identity's multiples. It changes the covariances.
func solve(own, cross *mat.Dense) (*mat.Dense, error) {
	width, _ := own.Dims()
	a := mat.Trace(cross) / max(mat.Trace(own), device.Tiny)
	for i := range width {
		own.Set(i, i, own.At(i, i)+ridge)
		cross.Set(i, i, cross.At(i, i)+ridge*a)
	}
	var factors mat.Cholesky
	if !factors.Factorize(mat.NewSymDense(width, own.RawMatrix().Data)) {
		return nil, errors.New("the captions' embeddings are not numbers: the text tower may be damaged")
	}
	var weights mat.Dense
	err := factors.SolveTo(&weights, cross)
	return &weights, err
}

// Cross replaces each row of some sentences' features with a photo's.
func (b *Bridge) Cross(features []float32) error {
	width := b.weights.Cols
	for rows := range slices.Chunk(features, chunk*width) {
		input, image := b.input.Slice(0, len(rows)/width), b.image.Slice(0, len(rows)/width)
		b.dev.Upload(input, rows)
		b.dev.MatMul(device.MatMul{Dst: image, A: input, B: b.weights, Scale: 1})
		if err := b.dev.Download(rows, image); err != nil {
			return err
		}
	}
	return nil
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
