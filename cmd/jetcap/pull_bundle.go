package main

import (
	"context"
	"fmt"

	"github.com/jetcap/jetcap/runtime/encoder"
	"github.com/jetcap/jetcap/weights/hub"
)

// cacheEncoder copies an encoder that came from a bundle into the cache, and
// returns where it is there. The cache holds SigLIP as published, and no other.
func cacheEncoder(ctx context.Context, enc *encoder.File) (path string, err error) {
	dir, err := hub.CacheDir()
	if err != nil {
		return "", err
	}
	if path = encoder.CachePath(dir); sameFile(path, enc.Path()) {
		return path, nil
	}
	if enc.Info != encoder.SigLIP {
		return "", fmt.Errorf("%s has an encoder of its own, which the cache cannot hold: name the file with --model, and nothing need be pulled", enc.Path())
	}
	unlock, err := hub.Lock(ctx, path, nil)
	if err != nil {
		return "", err
	}
	defer unlock()
	return path, encoder.Write(path, enc.Info, enc.Source())
}
