package api

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails the test unless the file at path lists exactly what is found, in
// any order. With JETCAP_TEST_PROMISE=1 it first adds whatever is new. It never
// takes a line away.
func Check(t testing.TB, path string, found []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range lacking(found, listed) {
		t.Errorf("promised in %s, but gone or changed: %s", path, line)
	}
	added := lacking(listed, found)
	if os.Getenv("JETCAP_TEST_PROMISE") != "1" {
		for _, line := range added {
			t.Errorf("not in %s; hide it, or run again with JETCAP_TEST_PROMISE=1: %s", path, line)
		}
		return
	}
	listed = append(listed, added...)
	slices.Sort(listed)
	if err := os.WriteFile(path, []byte(strings.Join(listed, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// lacking returns the lines of want that are not in have.
func lacking(have, want []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(have, line) })
}
