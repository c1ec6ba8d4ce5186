package mqtt

import (
	"math"
	"strings"

	"github.com/jetcap/jetcap/narrate"
)

// state is what is true now. A null shows in Home Assistant as unknown.
type state struct {
	Caption    *string  `json:"caption"`
	Confidence *float64 `json:"confidence"` // in percent
	View       string   `json:"view"`       // clear, or why there is no caption
	Notice     *string  `json:"notice"`     // the latest

	repeating bool // the last command was Repeat
}

const clearView = "clear"

// after returns the state once an event has happened.
func (s state) after(event narrate.Event) state {
	switch e := event.(type) {
	case narrate.Confirmation:
		s.repeating = e.Command == narrate.Repeat
	case narrate.Caption:
		if e.Asked && s.repeating && s.View != clearView {
			break // It repeats what was seen before the view was lost.
		}
		s.Caption, s.Confidence, s.View = new(fit(e.Text)), new(math.Round(100*e.Confidence)), clearView
	case narrate.Notice:
		switch s.Notice = new(fit(e.Text)); e.Kind {
		case narrate.CameraLost, narrate.Dark, narrate.Covered, narrate.Bright:
			s.Caption, s.Confidence, s.View = nil, nil, string(e.Kind)
		case narrate.CameraBack:
			s.View = clearView
		}
	}
	return s
}

// maxState is the most characters that Home Assistant takes as a state.
const maxState = 255

// fit shortens a text to maxState, between words if it can.
func fit(text string) string {
	letters := []rune(text)
	if len(letters) <= maxState {
		return text
	}
	text = string(letters[:maxState-1])
	if space := strings.LastIndexByte(text, ' '); space > 0 {
		text = text[:space]
	}
	return text + "…"
}
