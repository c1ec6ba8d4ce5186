package nn

import (
	"fmt"

	"github.com/jetcap/jetcap/runtime/device"
)

// Shape is the size of a stack of transformer blocks.
type Shape struct {
	Layers int `json:"layers"`
	Width  int `json:"width"`
	Heads  int `json:"heads"`
	Hidden int `json:"hidden"` // the width inside the feed-forward layer
}

func (s Shape) validate() error {
	if err := within(limit{"layers", s.Layers, 64}, limit{"width", s.Width, 4096}, limit{"heads", s.Heads, 64}, limit{"hidden", s.Hidden, 16384}); err != nil {
		return err
	}
	if s.Width%s.Heads != 0 {
		return fmt.Errorf("width is %d, but must be a multiple of the %d heads", s.Width, s.Heads)
	}
	return nil
}

type limit struct {
	name        string
	value, most int
}

func within(limits ...limit) error {
	for _, l := range limits {
		if l.value < 1 || l.value > l.most {
			return fmt.Errorf("%s is %d, but must be from 1 to %d", l.name, l.value, l.most)
		}
	}
	return nil
}

type dense struct {
	weights device.Weights
	bias    device.Matrix
	precise bool // as in [device.Linear]
}

// forward runs op with the layer's parameters.
func (l dense) forward(dev device.Device, op device.Linear) {
	op.Weights, op.Bias, op.Precise = l.weights, l.bias, l.precise
	dev.Linear(op)
}

func (l dense) quantized() bool { return l.weights.Int8 != nil }

// feedForward is x + down(GELU(up(norm(x)))).
type feedForward struct {
	norm     device.Norm
	up, down dense
}

func (l *loader) feedForward(name string, s Shape) feedForward {
	return feedForward{
		norm: l.norm(name+".norm", s.Width),
		up:   l.dense(name+".up", s.Hidden, s.Width, RoleWeights),
		down: l.dense(name+".down", s.Width, s.Hidden, RoleWeights),
	}
}

func (f *feedForward) forward(dev device.Device, dst, x, hidden device.Matrix) {
	if f.up.quantized() && f.down.quantized() {
		hidden = hidden.As(device.Int8Blocks)
	}
	f.up.forward(dev, device.Linear{Dst: hidden, X: x, Norm: f.norm, GELU: true})
	f.down.forward(dev, device.Linear{Dst: dst, X: hidden, Residual: x})
}

// block is a pre-norm transformer block, less the choice of attention.
type block struct {
	norm        device.Norm
	qkv, out    dense
	feedForward feedForward
}

func (l *loader) block(name string, s Shape) block {
	return block{
		norm:        l.norm(name+".attention.norm", s.Width),
		qkv:         l.dense(name+".attention.qkv", 3*s.Width, s.Width, RoleWeights),
		out:         l.dense(name+".attention.out", s.Width, s.Width, RoleWeights),
		feedForward: l.feedForward(name+".mlp", s),
	}
}

// forward takes a.in to a.out. attend takes a.qkv to a.mixed.
func (b *block) forward(dev device.Device, a activations, attend func()) {
	b.mix(dev, a, attend)
	b.feedForward.forward(dev, a.out, a.mid, a.hidden)
}

// mix is the first half of forward, which takes a.in to a.mid.
func (b *block) mix(dev device.Device, a activations, attend func()) {
	b.qkv.forward(dev, device.Linear{Dst: a.qkv, X: a.in, Norm: b.norm})
	attend()
	b.out.forward(dev, device.Linear{Dst: a.mid, X: a.mixed, Residual: a.in})
}

// activations is the memory that a block works in, with a row for each token.
// Training keeps all of it for every block. Otherwise in, mid and out are one
// matrix, and the blocks share.
type activations struct {
	in, qkv, mixed, mid, hidden, out device.Matrix
}

// inPlace returns activations that overwrite the residual stream. They have no
// qkv, which the encoder and the decoder keep for different times.
func inPlace(dev device.Device, s Shape, tokens int) activations {
	x := dev.NewMatrix(tokens, s.Width)
	return activations{in: x, mid: x, out: x, mixed: dev.NewMatrix(tokens, s.Width), hidden: dev.NewMatrix(tokens, s.Hidden)}
}

// window narrows a to n tokens, whose qkv comes after that of some cached ones.
func (a activations) window(cached, n int) activations {
	return activations{
		in: a.in.Slice(0, n), qkv: a.qkv.Slice(cached, cached+n), mixed: a.mixed.Slice(0, n),
		mid: a.mid.Slice(0, n), hidden: a.hidden.Slice(0, n), out: a.out.Slice(0, n),
	}
}
