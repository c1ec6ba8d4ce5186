package embed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/jetcap/jetcap/camera/picture"
	"github.com/jetcap/jetcap/runtime/device"
	"github.com/jetcap/jetcap/runtime/encoder"
	"github.com/jetcap/jetcap/runtime/nn"
	"github.com/jetcap/jetcap/train/augment"
)

// Options configure [Extract]. Both functions are required.
type Options struct {
	CacheDir string
	// Fast asks for the embeddings of the encoder that merges tokens.
	Fast bool
	// Augment, if not nil, has for each photo the way to degrade it first.
	Augment  []augment.Kind
	Progress func(done, total int)
	Logf     func(format string, args ...any)
}

// dir is the folder of the encoder with that key.
func (o *Options) dir(key string) string {
	name := fmt.Sprintf("%.12x", sha256.Sum256([]byte(key)))
	if o.Fast {
		name += "-fast"
	}
	return filepath.Join(o.CacheDir, "features", name)
}

func (o *Options) augmentation(photo int) augment.Kind {
	if o.Augment == nil {
		return augment.None
	}
	return o.Augment[photo]
}

// Set holds the embeddings of some photos or sentences until it is closed.
type Set struct {
	// Embeddings has, for each photo, the encoder's nn.Views embeddings one
	// after another, or nil if the photo is broken. A sentence has one. They are read-only.
	Embeddings [][]float32
	// Broken has an error for each nil in Embeddings.
	Broken []error
	cache  *cache
}

// Close releases the embeddings.
func (s *Set) Close() error { return s.cache.close() }

// Extract returns the embeddings of the photos, and loads the encoder only if
// some are not in the cache. Whatever it computes is kept, however it ends.
func Extract(ctx context.Context, dev device.Device, enc *encoder.File, paths []string, opts Options) (*Set, error) {
	c, err := openCache(opts.dir(enc.Key()), nn.Views*enc.Config.Width)
	if err != nil {
		return nil, err
	}
	job := extraction{cache: c, opts: opts, paths: paths, keys: make([]key, len(paths)), failed: map[key]error{}}
	set := &Set{Embeddings: make([][]float32, len(paths)), cache: c}
	if err := job.run(ctx, dev, enc); err != nil {
		return nil, errors.Join(err, set.Close())
	}
	for i, k := range job.keys {
		set.Embeddings[i] = c.index[k]
		if set.Embeddings[i] == nil {
			set.Broken = append(set.Broken, job.failed[k])
		}
	}
	return set, nil
}

type extraction struct {
	cache  *cache
	opts   Options
	paths  []string
	keys   []key
	failed map[key]error
}

func (e *extraction) run(ctx context.Context, dev device.Device, file *encoder.File) error {
	todo, err := e.plan(ctx)
	if err != nil || len(todo) == 0 {
		return err
	}
	if err := e.cache.reserve(len(todo), fmt.Sprintf("%d of %d photos", len(todo), len(e.paths)), e.opts.Logf); err != nil {
		return err
	}
	enc, err := file.Load(dev)
	if err != nil {
		return err
	}
	enc.Fast = e.opts.Fast
	if err := e.encode(ctx, enc, todo, batchFor(dev)); err != nil {
		return err
	}
	return e.cache.flush()
}

// plan finds each photo's key, and returns the photos that the cache lacks.
func (e *extraction) plan(ctx context.Context) (todo []int, err error) {
	errs, err := e.hashAll(ctx)
	if err != nil {
		return nil, err
	}
	planned := map[key]bool{}
	for i, k := range e.keys {
		if errs[i] != nil {
			e.keys[i] = hashText(e.paths[i]) // a key of its own for the error
			e.failed[e.keys[i]] = errs[i]
		} else if e.cache.index[k] == nil && !planned[k] {
			planned[k], todo = true, append(todo, i)
		}
	}
	return todo, nil
}

// hashAll fills e.keys on all cores, and returns each photo's error.
func (e *extraction) hashAll(ctx context.Context) ([]error, error) {
	const worthTelling = 10000
	if len(e.paths) >= worthTelling {
		e.opts.Logf("reading %d photos, to find them in the cache", len(e.paths))
	}
	errs := make([]error, len(e.paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(e.paths) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			e.keys[i], errs[i] = hashFile(e.paths[i])
			e.keys[i][0] ^= byte(e.opts.augmentation(i))
			return nil
		})
	}
	return errs, errors.Join(group.Wait(), ctx.Err())
}

func hashFile(path string) (key, error) {
	file, err := os.Open(path)
	if err != nil {
		return key{}, err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return key(hash.Sum(nil)), errors.Join(err, file.Close())
}

// batchFor returns how many photos a device takes at once. A desktop GPU needs
// thousands of tokens to be busy. A processor gains a few percent from a few photos,
// which share its tiles and its waits.
func batchFor(dev device.Device) int {
	if strings.HasPrefix(dev.Name(), "cuda") {
		return 16
	}
	return 4
}

// encode decodes the next batch while the device works on this one.
func (e *extraction) encode(ctx context.Context, enc *nn.Encoder, todo []int, size int) error {
	batches := make(chan []scaled, 2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		for batch := range slices.Chunk(todo, size) {
			select {
			case batches <- e.load(batch, enc.Config().Side):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		values, done := make([]float32, size*e.cache.values), 0
		for batch := range batches {
			if err := e.embed(enc, batch, values); err != nil {
				return err
			}
			done += len(batch)
			e.opts.Progress(done, len(todo))
		}
		return nil
	})
	return group.Wait()
}

// scaled is a photo at the encoder's size, or why there is none.
type scaled struct {
	key    key
	pixels *picture.Raw
	err    error
}

// load decodes photos on all cores.
func (e *extraction) load(batch []int, side int) []scaled {
	photos := make([]scaled, len(batch))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n, i := range batch {
		group.Go(func() error {
			pixels := picture.NewRGB(side, side)
			img, err := picture.Reduced.Load(e.paths[i])
			if err == nil {
				img, err = e.opts.augmentation(i).Apply(img)
			}
			if err == nil {
				err = new(picture.Resizer).Resize(pixels.Pix, side, side, img)
			}
			photos[n] = scaled{e.keys[i], pixels, err}
			return nil
		})
	}
	_ = group.Wait() // each photo keeps its own error
	return photos
}

// embed encodes a batch and adds it to the cache. values is scratch space.
func (e *extraction) embed(enc *nn.Encoder, batch []scaled, values []float32) error {
	var pictures []image.Image
	var keys []key
	for _, p := range batch {
		if p.err != nil {
			e.failed[p.key] = p.err
		} else {
			pictures, keys = append(pictures, p.pixels), append(keys, p.key)
		}
	}
	if len(pictures) == 0 {
		return nil
	}
	each := e.cache.values
	if err := enc.Encode(values[:len(pictures)*each], pictures...); err != nil {
		return err
	}
	for i, k := range keys {
		if err := e.cache.add(k, values[i*each:][:each]); err != nil {
			return err
		}
	}
	return nil
}
