package nn

import (
	"errors"
	"fmt"

	"github.com/jetcap/jetcap/decoder"
	"github.com/jetcap/jetcap/decoder/english"
	"github.com/jetcap/jetcap/runtime/device"
)

// Decoder writes about one picture at a time, a word at each step of a search.
// It keeps the keys and values of every token of that search, so a step costs
// the same however far it has come.
type Decoder struct {
	// Grounding turns features into a bias for each word, and is nil unless the decoder is grounded.
	Grounding *Table

	net      *network
	allowed  device.Matrix // the table under the lexicon
	features device.Matrix
	work     []activations // their qkv is the cache
	head     head
	inputs   device.Indices
	parents  device.Indices

	tree      []int32 // each cached token's parent
	last      int     // the first token of the previous step
	words     []int32
	proposals proposals
}

var _ decoder.Stepper = (*Decoder)(nil)

// NewDecoder loads a decoder and plans all its memory. The lexicon has the tags
// that each word may take in a slot that does not fix it.
func NewDecoder(dev device.Device, c DecoderConfig, source Source, lexicon []decoder.TagSet) (*Decoder, error) {
	if len(lexicon) != c.Words {
		return nil, fmt.Errorf("the lexicon has %d words, but the decoder has %d", len(lexicon), c.Words)
	}
	l := &loader{dev: dev, source: source}
	net, err := newNetwork(l, c)
	if err != nil {
		return nil, err
	}
	net.prepare()
	net.mask = nil // only training prepares again
	tokens := c.cachedTokens()
	d := &Decoder{
		net: net, features: dev.NewMatrix(1, c.Features), head: net.newHead(decoder.MaxBeam),
		inputs: dev.NewIndices(decoder.MaxBeam), parents: dev.NewIndices(tokens),
		tree: make([]int32, 0, tokens),
	}
	if s := c.Grounding(); c.Grounded {
		d.Grounding, err = NewTable(dev, s, source)
		if err != nil {
			return nil, err
		}
		d.head.bias = dev.NewMatrix(1, c.Words)
	}
	a := inPlace(dev, c.Shape, max(decoder.MaxBeam, c.Memory))
	for range c.Layers {
		a.qkv = dev.NewMatrix(tokens, 3*c.Width)
		d.work = append(d.work, a)
	}

	table := make([]float32, english.NumTags*c.Words)
	if err := dev.Download(table, net.table); err != nil {
		return nil, err
	}
	for i := range table {
		if !lexicon[i%c.Words].Has(decoder.Tag(i / c.Words)) {
			table[i] = 0
		}
	}
	d.allowed = dev.NewMatrix(english.NumTags, c.Words)
	dev.Upload(d.allowed, table)
	return d, dev.Wait()
}

// cachedTokens is the size of the largest search's tree.
func (c DecoderConfig) cachedTokens() int { return c.Memory + (decoder.MaxWords+1)*decoder.MaxBeam }

// SetPicture sets the picture that the searches from now on describe.
func (d *Decoder) SetPicture(features []float32) {
	net, memory := d.net, d.net.config.Memory
	d.tree = d.tree[:0]
	for i := range memory {
		d.tree = append(d.tree, int32(i-1))
	}
	d.last = memory
	net.dev.Upload(d.features, features)
	net.dev.UploadIndices(d.parents, d.tree)
	if d.head.bias.Present() {
		net.dev.Linear(device.Linear{Dst: d.head.bias, X: d.features, Weights: d.Grounding.weights, Precise: true})
	}
	net.embedPictures(d.work[0].in, d.features)
	net.transform(d.work, d.parents, 0, memory)
}

// Step implements [decoder.Stepper].
func (d *Decoder) Step(beams []decoder.Beam, k int) ([][]decoder.Candidate, error) {
	if err := d.extend(beams); err != nil {
		return nil, err
	}
	net := d.net
	net.dev.UploadIndices(d.parents, d.tree)
	net.dev.UploadIndices(d.inputs, d.words)
	net.embedWords(d.work[0].in.Slice(0, len(beams)), d.inputs)
	prediction := net.prediction(d.head, net.transform(d.work, d.parents, d.last, len(beams)))
	return d.proposals.run(net.dev, device.Proposal{Prediction: prediction, Table: net.table, Allowed: d.allowed, K: k}, beams)
}

// extend adds a token to the tree for each beam.
func (d *Decoder) extend(beams []decoder.Beam) error {
	memory := d.net.config.Memory
	if len(d.tree) == 0 {
		return errors.New("the decoder has no picture to describe")
	}
	if len(beams) > 0 && beams[0].Parent < 0 {
		d.tree, d.last = d.tree[:memory], memory
	}
	if len(beams) == 0 || len(beams) > decoder.MaxBeam || len(d.tree)+len(beams) > d.parents.Len {
		return fmt.Errorf("a search is limited to %d steps of 1 to %d beams", decoder.MaxWords+1, decoder.MaxBeam)
	}
	first := len(d.tree)
	d.words = d.words[:0]
	for _, b := range beams {
		parent := d.last + b.Parent
		if b.Parent < 0 {
			parent = memory - 1
		}
		if parent >= first || b.Word < 0 || int(b.Word) >= d.net.config.Words {
			d.tree = d.tree[:first]
			return fmt.Errorf("no beam %d or no word %d to go on from", b.Parent, b.Word)
		}
		d.tree, d.words = append(d.tree, int32(parent)), append(d.words, int32(b.Word))
	}
	d.last = first
	return nil
}
