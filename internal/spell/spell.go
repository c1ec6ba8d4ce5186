// Package spell finds what a misspelt name was meant to be.
package spell

import "strings"

// Nearest returns up to n of the choices that are the fewest edits from typed,
// in their own order, or none if all are too far to be what was meant.
func Nearest(typed string, choices []string, n int) []string {
	from := []rune(strings.ToLower(typed))
	least := min(2, (len(from)+1)/3)
	var found []string
	for _, choice := range choices {
		to := []rune(strings.ToLower(choice))
		if max(len(to)-len(from), len(from)-len(to)) > least {
			continue
		}
		switch d := editDistance(from, to); {
		case d < least:
			least, found = d, []string{choice}
		case d == least && len(found) < n:
			found = append(found, choice)
		}
	}
	return found
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	width := len(b) + 1
	cost := make([]int, (len(a)+1)*width) // between a[:i] and b[:j], at i*width+j
	for at := range cost {
		i, j := at/width, at%width
		switch {
		case i == 0 || j == 0:
			cost[at] = i + j
		case a[i-1] == b[j-1]:
			cost[at] = cost[at-width-1]
		default:
			cost[at] = 1 + min(cost[at-1], cost[at-width], cost[at-width-1])
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[at] = min(cost[at], 1+cost[at-2*width-2])
			}
		}
	}
	return cost[len(cost)-1]
}
