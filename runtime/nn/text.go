package nn

import (
	"fmt"
	"slices"

	"github.com/jetcap/jetcap/runtime/device"
)

// TextConfig is the size of a text transformer in SigLIP's form.
type TextConfig struct {
	Shape
	Pieces int // in its vocabulary
	Length int // of every input, padding included
}

// TextEncoder embeds a sentence near the pictures that it describes. Only
// training uses it.
type TextEncoder struct {
	// Fast merges tokens that are alike, most of them padding, which leaves half
	// of the work and changes the embeddings a little.
	Fast bool

	dev    device.Device
	config TextConfig

	pieces, positions []float32 // on the host, since only a few rows are needed at a time
	blocks            []block
	norm              device.Norm
	head              dense

	work   activations
	pooled device.Matrix
	input  []float32

	// sizes has, before any merge and after each, a row for each sentence: how
	// many pieces each of its tokens stands for.
	sizes [1 + textMerges]device.Matrix
	first device.Indices // a zero, to copy a row with
}

// TextBatch is the number of sentences that go through the layers together. One
// alone has too few tokens to pay for reading the weights.
const TextBatch = 8

// The fast encoder gives up a third of its tokens in each of textMerges blocks,
// from firstTextMerge on. To start a block sooner or go on for longer saves an
// eighth of what is left, and ends half as far again from the whole encoder.
const firstTextMerge, textMerges = 2, 3

// NewTextEncoder loads a text encoder and plans all its memory.
func NewTextEncoder(dev device.Device, c TextConfig, source Source) (*TextEncoder, error) {
	l := loader{dev: dev, source: source}
	pieces, _ := l.read(Spec{"text.pieces", c.Pieces, c.Width, RoleExactWeights})
	positions, _ := l.read(Spec{"text.positions", c.Length, c.Width, RoleExactWeights})
	e := &TextEncoder{dev: dev, config: c, pieces: pieces.Float, positions: positions.Float}
	for i := range c.Layers {
		e.blocks = append(e.blocks, l.block(fmt.Sprintf("text.%d", i), c.Shape))
	}
	e.norm, e.head = l.norm("text.norm", c.Width), l.dense("text.head", c.Width, c.Width, RoleWeights)
	if l.err != nil {
		return nil, l.err
	}
	e.work, e.pooled = inPlace(dev, c.Shape, TextBatch*c.Length), dev.NewMatrix(TextBatch, c.Width)
	e.work.qkv = dev.NewMatrix(TextBatch*c.Length, 3*c.Width)
	for i := range e.sizes {
		e.sizes[i] = dev.NewMatrix(TextBatch, c.Length)
		dev.Upload(e.sizes[i], slices.Repeat([]float32{1}, TextBatch*c.Length))
	}
	e.first = dev.NewIndices(1)
	return e, dev.Wait()
}

// Encode embeds 1 to [TextBatch] sentences, each of Length pieces, into Width
// values each. There is no mask: padding is attended to, and the last position
// stands for the sentence.
func (e *TextEncoder) Encode(dst []float32, pieces []int32) error {
	dev, c := e.dev, e.config
	sentences := len(pieces) / c.Length
	if sentences < 1 || sentences > TextBatch || len(pieces) != sentences*c.Length || len(dst) != sentences*c.Width {
		return fmt.Errorf("cannot encode %d pieces into %d values", len(pieces), len(dst))
	}
	e.input = e.input[:0]
	for i, piece := range pieces {
		for j, v := range e.pieces[int(piece)*c.Width:][:c.Width] {
			e.input = append(e.input, v+e.positions[i%c.Length*c.Width+j])
		}
	}
	p := textPass{TextEncoder: e, sentences: sentences, tokens: c.Length}
	dev.Upload(p.activations().in, e.input)
	for i := range e.blocks {
		if e.Fast && i >= firstTextMerge && p.merges < textMerges {
			p.forwardMerging(&e.blocks[i])
		} else {
			e.blocks[i].forward(dev, p.activations(), p.attend)
		}
	}
	last, pooled := p.activations().out.Reshape(sentences, p.tokens*c.Width).Part(p.tokens-1, p.tokens), e.pooled.Slice(0, sentences)
	e.head.forward(dev, device.Linear{Dst: pooled, X: last, Norm: e.norm})
	return dev.Download(dst, pooled)
}

// textPass is a batch of sentences on its way through the encoder.
type textPass struct {
	*TextEncoder
	sentences int
	tokens    int // of each sentence
	merges    int // so far
}

func (p *textPass) activations() activations { return p.work.window(0, p.sentences*p.tokens) }

// of returns the first n of the rows of m that belong to sentence i.
func (p *textPass) of(m device.Matrix, i, n int) device.Matrix {
	return m.Slice(i*p.tokens, i*p.tokens+n)
}

func (p *textPass) sizesOf(i, n int) device.Matrix {
	return p.sizes[p.merges].Slice(i, i+1).Columns(0, n)
}

func (p *textPass) attend() {
	for i := range p.sentences {
		qkv := p.of(p.work.qkv, i, p.tokens)
		op := device.Attention{Dst: p.of(p.work.mixed, i, p.tokens), Q: qkv.Part(0, 3), K: qkv.Part(1, 3), V: qkv.Part(2, 3), Heads: p.config.Heads}
		if p.merges > 0 {
			op.Sizes = p.sizesOf(i, p.tokens)
		}
		p.dev.Attend(op)
	}
}

// forwardMerging runs a block, and merges tokens between its two halves. The last
// of a sentence stays by itself, since it is the one that is read out.
func (p *textPass) forwardMerging(b *block) {
	before, next := p.activations(), textPass{p.TextEncoder, p.sentences, p.tokens - p.tokens/3, p.merges + 1}
	b.mix(p.dev, before, p.attend)
	after, n, m := next.activations(), p.tokens-1, next.tokens-1
	for i := range p.sentences {
		p.dev.Merge(device.Merge{
			Dst: next.of(after.mixed, i, m), X: p.of(before.mid, i, n), Keys: p.of(before.qkv, i, n).Part(1, 3), Heads: p.config.Heads,
			Sizes: p.sizesOf(i, n), DstSizes: next.sizesOf(i, m),
		})
		p.dev.Gather(next.of(after.mixed, i, m+1).Slice(m, m+1), p.of(before.mid, i, n+1).Slice(n, n+1), p.first, 1)
	}
	b.feedForward.forward(p.dev, after.out, after.mixed, after.hidden)
	*p = next
}
