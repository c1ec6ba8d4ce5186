// Package leftout tells of photos that are set aside, in one form for every reason.
package leftout

// List logs how many photos are left out and why, as in "broken", and then each.
func List[T any](logf func(format string, args ...any), why string, photos []T) {
	if len(photos) > 0 {
		logf("leaving out %d %s photo(s):", len(photos), why)
	}
	for _, p := range photos {
		logf("  %v", p)
	}
}
