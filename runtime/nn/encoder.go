package nn

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/jetcap/jetcap/runtime/device"
)

// EncoderConfig is the size of a vision transformer in SigLIP's form.
type EncoderConfig struct {
	Shape
	Side  int `json:"side"`  // of the square input, in pixels
	Patch int `json:"patch"` // of a square patch, in pixels
}

// Validate reports settings that make no network, or one beyond all reason.
func (c EncoderConfig) Validate() error {
	if err := within(limit{"side", c.Side, 1024}, limit{"patch", c.Patch, 64}); err != nil {
		return err
	}
	if c.Side%c.Patch != 0 || c.Side/c.Patch > 64 {
		return fmt.Errorf("side is %d, but must be 1 to 64 whole patches of %d", c.Side, c.Patch)
	}
	return c.validate()
}

// Specs lists the network's tensors.
func (c EncoderConfig) Specs() []Spec {
	var l loader
	l.encoder(c)
	return l.specs
}

func (c EncoderConfig) tokens() int { return (c.Side / c.Patch) * (c.Side / c.Patch) }

// Views is the number of embeddings that one pass of the encoder can give: of
// the whole picture, and then of its left, centre and right.
const Views = 4

// Encoder turns a picture into embeddings.
type Encoder struct {
	// Fast merges tokens that are alike on the way through the blocks, which
	// leaves about three fifths of the work and changes the embeddings a little.
	Fast bool

	dev    device.Device
	config EncoderConfig

	patch     dense
	positions device.Matrix
	blocks    []block
	norm      device.Norm
	// Attention pooling: one learnt query, already projected, reads the tokens.
	query       device.Matrix
	kv, out     dense
	feedForward feedForward

	regions device.Matrix // Views×tokens: 1 where a patch is in the view

	// The rest has room for a batch of pictures, one after another.
	batch           int
	patches, pooled device.Matrix
	work            activations
	sizes           [2]device.Matrix // regions, after each merge in turn
}

func (l *loader) encoder(c EncoderConfig) *Encoder {
	e := &Encoder{dev: l.dev, config: c}
	// Pixels have no precision to spare, and this layer is under 1% of the work.
	e.patch = l.dense("encoder.patch", c.Width, 3*c.Patch*c.Patch, RoleExactWeights)
	e.positions = l.matrix("encoder.positions", c.tokens(), c.Width, RoleExactWeights)
	for i := range c.Layers {
		e.blocks = append(e.blocks, l.block(fmt.Sprintf("encoder.%d", i), c.Shape))
	}
	e.norm = l.norm("encoder.norm", c.Width)
	e.query = l.matrix("encoder.pool.query", 1, c.Width, RoleExactWeights)
	e.kv = l.dense("encoder.pool.kv", 2*c.Width, c.Width, RoleWeights)
	e.out = l.dense("encoder.pool.out", c.Width, c.Width, RoleWeights)
	e.feedForward = l.feedForward("encoder.pool.mlp", c.Shape)
	e.out.precise, e.feedForward.up.precise, e.feedForward.down.precise = true, true, true
	return e
}

// NewEncoder loads an encoder and plans all its memory.
func NewEncoder(dev device.Device, c EncoderConfig, source Source) (*Encoder, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	l := loader{dev: dev, source: source}
	e := l.encoder(c)
	if l.err != nil {
		return nil, l.err
	}
	e.regions = dev.NewMatrix(Views, c.tokens())
	dev.Upload(e.regions, regions(c.Side/c.Patch))
	e.reserve(1)
	return e, dev.Wait()
}

// reserve makes room for a batch of pictures.
func (e *Encoder) reserve(batch int) {
	if batch <= e.batch {
		return
	}
	dev, c := e.dev, e.config
	rows := batch * c.tokens()
	e.batch = batch
	e.patches, e.pooled = dev.NewMatrix(rows, 3*c.Patch*c.Patch), dev.NewMatrix(batch*Views, c.Width)
	e.work = inPlace(dev, c.Shape, max(rows, batch*Views))
	e.work.qkv = dev.NewMatrix(rows, 3*c.Width)
	for i := range e.sizes {
		e.sizes[i] = dev.NewMatrix(Views, rows)
	}
}

// regions marks the patches of a square grid that are in each view: all, and then
// the left, centre and right three sevenths.
func regions(across int) []float32 {
	width := max(across*3/7, 1)
	marks := slices.Repeat([]float32{1}, across*across)
	for region := range Views - 1 {
		row := make([]float32, across)
		for x := range width {
			row[(across-width)*region/2+x] = 1
		}
		marks = append(marks, slices.Repeat(row, across)...)
	}
	return marks
}

// Config returns the encoder's size.
func (e *Encoder) Config() EncoderConfig { return e.config }

// Encode embeds pictures of any size. For each in turn, dst has Width values for
// each of the first 1 to [Views] views. Several at once keep a large GPU busy, and
// take more memory the first time.
func (e *Encoder) Encode(dst []float32, pictures ...image.Image) error {
	return e.EncodeContext(context.Background(), dst, pictures...)
}

// EncodeContext is [Encoder.Encode] with a context, which it checks before each block.
func (e *Encoder) EncodeContext(ctx context.Context, dst []float32, pictures ...image.Image) error {
	dev, c := e.dev, e.config
	each := c.Width * max(len(pictures), 1)
	views := len(dst) / each
	if len(pictures) == 0 || views < 1 || views > Views || len(dst) != views*each {
		return fmt.Errorf("cannot encode %d picture(s) into %d values: want 1 to %d times %d for each", len(pictures), len(dst), Views, c.Width)
	}
	e.reserve(len(pictures))
	p := e.newPass(dev, len(pictures))
	for i, img := range pictures {
		if err := p.embed(p.of(e.work.in, i), p.of(e.patches, i), img); err != nil {
			return err
		}
	}
	for i := range e.blocks {
		if err := ctx.Err(); err != nil {
			return errors.Join(err, dev.Wait())
		}
		if kept := c.kept(i, p.tokens); e.Fast && kept < p.tokens {
			p.forwardMerging(&e.blocks[i], kept)
		} else {
			p.forward(&e.blocks[i], p.activations())
		}
	}
	a, rows := p.activations(), len(pictures)*views
	pooled := e.pooled.Slice(0, rows)
	p.pool(pooling{
		kv: a.qkv.Columns(0, 2*c.Width), mixed: e.work.mixed.Slice(0, rows), attended: pooled, hidden: e.work.hidden.Slice(0, rows), out: pooled,
	}, a.out)
	return dev.Download(dst, pooled)
}

// pass is a batch of pictures on its way through the encoder.
type pass struct {
	*Encoder
	dev      device.Device // the encoder's own, or a tape over it
	pictures int
	tokens   int // of each picture
	merges   int // so far
}

func (e *Encoder) newPass(dev device.Device, pictures int) *pass {
	return &pass{Encoder: e, dev: dev, pictures: pictures, tokens: e.config.tokens()}
}

func (p *pass) activations() activations { return p.work.window(0, p.pictures*p.tokens) }

// of returns the rows of m that belong to picture i.
func (p *pass) of(m device.Matrix, i int) device.Matrix { return m.Slice(i*p.tokens, (i+1)*p.tokens) }

// embed makes one picture's tokens, by way of its patches.
func (p *pass) embed(dst, patches device.Matrix, img image.Image) error {
	if err := p.dev.Patches(patches, img, p.config.Side, p.config.Patch); err != nil {
		return err
	}
	p.patch.forward(p.dev, device.Linear{Dst: dst, X: patches, Residual: p.positions})
	return nil
}

// forward runs a block that merges no tokens. Only attention reads its Q, K and V, so a
// device may round them to 16 bits.
func (p *pass) forward(b *block, a activations) {
	if b.qkv.quantized() && p.config.Width == p.config.Heads*device.HalfHeadWidth {
		a.qkv = a.qkv.As(device.HalfHeads)
	}
	b.forward(p.dev, a, func() { p.attend(a) })
}

func (p *pass) attend(a activations) {
	for i := range p.pictures {
		qkv := p.of(a.qkv, i)
		p.dev.Attend(device.Attention{
			Dst: p.of(a.mixed, i), Q: qkv.Part(0, 3), K: qkv.Part(1, 3), V: qkv.Part(2, 3),
			Heads: p.config.Heads, Sizes: p.sizesIn(0, i),
		})
	}
}

// pooling is the memory that attention pooling works in. Only kv has a row for each token,
// and the rest have one for each view of each picture. Training keeps attended and out apart.
type pooling struct {
	kv, mixed, attended, hidden, out device.Matrix
}

// pool sums up each picture's tokens x, once for each view.
func (p *pass) pool(m pooling, x device.Matrix) {
	views := m.out.Rows / p.pictures
	p.kv.forward(p.dev, device.Linear{Dst: m.kv, X: x, Norm: p.norm})
	for r := range m.out.Rows {
		i, view := r/views, r%views
		kv := p.of(m.kv, i)
		p.dev.Attend(device.Attention{
			Dst: m.mixed.Slice(r, r+1), Q: p.query, K: kv.Part(0, 2), V: kv.Part(1, 2),
			Heads: p.config.Heads, Sizes: p.sizesIn(view, i),
		})
	}
	p.out.forward(p.dev, device.Linear{Dst: m.attended, X: m.mixed})
	p.feedForward.forward(p.dev, m.out, m.attended, m.hidden)
}
