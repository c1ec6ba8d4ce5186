package narrate

import (
	"fmt"
	"time"

	"github.com/jetcap/jetcap/board"
)

const (
	// After a notice, the board must cool to coolCelsius before the next.
	coolCelsius = 78
	heatEvery   = 10 * time.Second
)

// thermostat tells when a board gets too hot.
type thermostat struct {
	board board.Root // empty for none
	next  time.Time
	hot   bool
}

// read returns a notice if one is due. A board that gives no reading gets none.
func (t *thermostat) read(now time.Time) (_ Notice, due bool) {
	if t.board == "" || now.Before(t.next) {
		return Notice{}, false
	}
	t.next = now.Add(heatEvery)
	zones, err := t.board.Temperatures()
	if err != nil {
		return Notice{}, false
	}
	hottest, was := zones[0], t.hot
	t.hot = hottest.Hot() || was && hottest.Celsius > coolCelsius
	cause := fmt.Sprintf("%s is at %.0f °C; check the fan and the airflow, or lower the power mode", hottest.Zone, hottest.Celsius)
	return newNotice(Hot, cause), t.hot && !was
}
