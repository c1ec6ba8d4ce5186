package testenv

import (
	"strings"
	"testing"
)

// WantError fails the test unless err is one line that has each of the parts.
func WantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			tb.Errorf("got error %v, want one line with %q", err, part)
		}
	}
}
