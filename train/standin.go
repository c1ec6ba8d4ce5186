package train

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/jetcap/jetcap/train/internal/bridge"
)

// leastPairs is the fewest captions that a bridge is fitted on. With fewer it
// would learn them by heart, and understate by how much it misses.
const leastPairs = 2000

// bridgeSentences turns the sentences' embeddings into the features of photos,
// if the set has captions enough to show how.
func (r *run) bridgeSentences(ctx context.Context, sentences []sample) (err error) {
	width := r.encoder.Config.Width
	captions, photos := r.pairs()
	if len(captions) < leastPairs {
		return nil
	}
	embeddings, err := r.embedText(ctx, "encoding captions", captions, true)
	if err != nil {
		return err
	}
	dev, err := r.openDevice()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	b, misses, err := bridge.Fit(dev, r.model.TextFeatures.ApplyAll(embeddings), r.model.Features.ApplyAll(photos), width)
	if err != nil {
		return err
	}
	embeddings = make([][]float32, len(sentences))
	for i, s := range sentences {
		embeddings[i] = s.embedding
	}
	crossed := r.model.TextFeatures.ApplyAll(embeddings)
	for i := range sentences {
		sentences[i].embedding = crossed[i*width:][:width]
	}
	r.misses = misses
	return b.Cross(crossed)
}

// pairs returns the first of the training captions, each with its photo's embedding.
func (r *run) pairs() (captions []string, photos [][]float32) {
	for _, p := range r.train {
		for _, caption := range p.captions {
			if len(captions) == r.Config.TextPairs {
				return captions, photos
			}
			captions, photos = append(captions, oneLine(caption)), append(photos, p.embedding)
		}
	}
	return captions, photos
}

// features returns what the decoder sees of a sample and, unless noise is nil,
// adds that. Most photos have few captions, which it would learn by heart.
func (r *run) features(s sample, noise *rand.Rand) []float32 {
	features, deviation := slices.Clone(s.embedding), r.Config.Noise
	switch {
	case !s.text:
		r.model.Features.Apply(features, s.embedding)
	case r.misses == nil:
		r.model.TextFeatures.Apply(features, s.embedding)
		deviation = r.Config.TextNoise
	case noise != nil: // what some other photo has beyond its caption
		for j, v := range r.misses[noise.IntN(len(r.misses))] {
			features[j] += v
		}
	}
	if noise != nil && deviation > 0 {
		for j := range features {
			features[j] += float32(deviation * noise.NormFloat64())
		}
	}
	return features
}
