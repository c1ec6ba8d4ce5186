package nn

import (
	"fmt"
	"math"

	"github.com/jetcap/jetcap/decoder"
	"github.com/jetcap/jetcap/decoder/english"
	"github.com/jetcap/jetcap/decoder/taxonomy"
	"github.com/jetcap/jetcap/runtime/device"
)

// DecoderConfig is the size of the caption decoder.
type DecoderConfig struct {
	Shape
	// Memory is the number of tokens that the picture becomes. They are the
	// segment before the caption, which every layer attends to.
	Memory   int `json:"memory"`
	Features int `json:"features"` // values that describe a picture
	Words    int `json:"words"`    // in the vocabulary
	// Grounded decoders have the tensor of [DecoderConfig.Grounding].
	Grounded bool `json:"grounded"`
	// Names is the number of rows of [DecoderConfig.NameTable], or 0 if there is none.
	Names int `json:"names,omitempty"`
	// PlainSearch has the model searched as published: see [decoder.Options].Plain.
	PlainSearch bool `json:"plain_search,omitempty"`
}

// Validate reports settings that make no network, or one beyond all reason.
func (c DecoderConfig) Validate() error {
	if err := within(limit{"memory", c.Memory, 64}, limit{"features", c.Features, 4096}, limit{"words", c.Words, 1 << 20}, limit{"names", max(c.Names, 1), taxonomy.MaxThings}); err != nil {
		return err
	}
	return c.validate()
}

// Specs lists the network's tensors.
func (c DecoderConfig) Specs() []Spec {
	var l loader
	l.decoder(c)
	if c.Grounded {
		l.specs = append(l.specs, c.Grounding())
	}
	if c.Names > 0 {
		l.specs = append(l.specs, c.NameTable())
	}
	return l.specs
}

// Grounding describes the table that turns a picture's features into a bias on
// each word's logit, for how well the word fits the picture. It is fitted apart
// from the network, and only captioning uses it.
func (c DecoderConfig) Grounding() Spec {
	return Spec{"decoder.grounding", c.Words, c.Features, RoleWeights}
}

// NameTable describes the text tower's embeddings of the things that the model can name.
func (c DecoderConfig) NameTable() Spec {
	return Spec{"decoder.names", c.Names, c.Features, RoleWeights}
}

// span is the most tokens in one chain: the memory, the start and the words.
func (c DecoderConfig) span() int { return c.Memory + 1 + decoder.MaxWords }

// network is the Transformer-XL decoder with its latent head. With h its state,
// E the word embeddings and C the tag embeddings,
//
//	P(z | h) = softmax(C h)    P(y | z, h) = softmax(E (h + √d C[z]))
//
// The second is never computed tag by tag: it factorises into softmax(E h) and
// a table that does not depend on h.
type network struct {
	dev    device.Device
	config DecoderConfig

	picture     dense
	words, tags device.Matrix
	output      device.Weights // words again
	blocks      []relativeBlock
	norm        device.Norm

	sinusoids device.Matrix // span×width
	table     device.Matrix // tags×words
	mask      []float32     // added to the table's logits
}

// relativeBlock is a block whose attention knows how far back each token is.
type relativeBlock struct {
	block
	project                   device.Weights // of the sinusoids, into positions
	contentBias, positionBias device.Matrix
	positions                 device.Matrix // span×width
}

func (l *loader) decoder(c DecoderConfig) *network {
	n := &network{dev: l.dev, config: c}
	n.picture = l.dense("decoder.picture", c.Memory*c.Width, c.Features, RoleWeights)
	n.picture.precise = true
	n.words, n.output = l.embedding("decoder.words", c.Words, c.Width)
	n.tags = l.matrix("decoder.tags", english.NumTags, c.Width, RoleExactWeights)
	for i := range c.Layers {
		name := fmt.Sprintf("decoder.%d", i)
		n.blocks = append(n.blocks, relativeBlock{
			block:        l.block(name, c.Shape),
			project:      l.weights(name+".attention.position.weight", c.Width, c.Width, RoleWeights),
			contentBias:  l.matrix(name+".attention.content_bias", 1, c.Width, RoleBias),
			positionBias: l.matrix(name+".attention.position_bias", 1, c.Width, RoleBias),
		})
	}
	n.norm = l.norm("decoder.norm", c.Width)
	return n
}

func newNetwork(l *loader, c DecoderConfig) (*network, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	n := l.decoder(c)
	if l.err != nil {
		return nil, l.err
	}
	n.sinusoids, n.table = l.dev.NewMatrix(c.span(), c.Width), l.dev.NewMatrix(english.NumTags, c.Words)
	l.dev.Upload(n.sinusoids, sinusoids(c.span(), c.Width))
	for i := range n.blocks {
		n.blocks[i].positions = l.dev.NewMatrix(c.span(), c.Width)
	}
	n.mask = endMask(c.Words)
	return n, nil
}

// sinusoids returns Transformer-XL's R: for each distance, sines and then cosines.
func sinusoids(distances, width int) []float32 {
	r, half := make([]float32, distances*width), width/2
	for n := range distances {
		for i := range half {
			sin, cos := math.Sincos(float64(n) * math.Pow(1e4, -float64(i)/float64(half)))
			r[n*width+i], r[n*width+half+i] = float32(sin), float32(cos)
		}
	}
	return r
}

// endMask ties the end tag and the end word to each other alone.
func endMask(words int) []float32 {
	const never = -1e9
	mask := make([]float32, english.NumTags*words)
	for i := range mask {
		if (decoder.Tag(i/words) == english.EndTag) != (decoder.Word(i%words) == decoder.End) {
			mask[i] = never
		}
	}
	return mask
}

func (n *network) rootWidth() float32 { return float32(math.Sqrt(float64(n.config.Width))) }

// prepare computes what depends only on the weights: once for captioning, and
// at every step in training.
func (n *network) prepare() {
	for i := range n.blocks {
		b := &n.blocks[i]
		n.dev.Linear(device.Linear{Dst: b.positions, X: n.sinusoids, Weights: b.project})
	}
	n.dev.Upload(n.table, n.mask)
	n.dev.MatMul(device.MatMul{Dst: n.table, A: n.tags, B: n.words, TransposeB: true, Scale: n.rootWidth(), Accumulate: true})
	n.dev.Softmax(n.table)
}

// embedPictures makes Memory rows of dst from each row of features.
func (n *network) embedPictures(dst, features device.Matrix) {
	n.picture.forward(n.dev, device.Linear{Dst: dst.Reshape(features.Rows, n.config.Memory*n.config.Width), X: features})
}

func (n *network) embedWords(dst device.Matrix, words device.Indices) {
	n.dev.Gather(dst, n.words, words, n.rootWidth())
}

// transform takes count new tokens, from work[0].in, through every block. They
// follow some cached ones, and the result is their state before the last norm.
func (n *network) transform(work []activations, parents device.Indices, cached, count int) device.Matrix {
	var a activations
	for i := range n.blocks {
		b, all := &n.blocks[i], work[i].qkv.Slice(0, cached+count)
		a = work[i].window(cached, count)
		b.forward(n.dev, a, func() {
			n.dev.AttendRelative(device.RelativeAttention{
				Dst: a.mixed, First: cached, Q: all.Part(0, 3), K: all.Part(1, 3), V: all.Part(2, 3),
				Parents: parents, Positions: b.positions,
				ContentBias: b.contentBias, PositionBias: b.positionBias, Heads: n.config.Heads,
			})
		})
	}
	return a.out
}

// head is the memory of the latent head, with a row for each word to predict.
type head struct {
	state, words, tags device.Matrix
	bias               device.Matrix // 1×words, optional
}

func (n *network) newHead(rows int) head {
	return head{state: n.dev.NewMatrix(rows, n.config.Width), words: n.dev.NewMatrix(rows, n.config.Words), tags: n.dev.NewMatrix(rows, english.NumTags)}
}

// prediction returns the op that takes each row of x through the head.
func (n *network) prediction(h head, x device.Matrix) device.Prediction {
	return device.Prediction{
		X: x, Norm: n.norm, WordWeights: n.output, WordBias: h.bias, TagWeights: n.tags,
		State: h.state.Slice(0, x.Rows), Words: h.words.Slice(0, x.Rows), Tags: h.tags.Slice(0, x.Rows),
	}
}
