package mqtt

import (
	"encoding/json"
	"maps"
)

type fields = map[string]any

// sensors has one of Home Assistant's for each field of a state.
var sensors = []struct {
	field  string
	config fields
}{
	{"caption", fields{"name": "Caption", "icon": "mdi:closed-caption-outline"}},
	{"confidence", fields{"name": "Confidence", "icon": "mdi:gauge", "unit_of_measurement": "%"}},
	{"view", fields{"name": "View", "icon": "mdi:eye-outline"}},
	{"notice", fields{"name": "Notice", "icon": "mdi:information-outline", "entity_category": "diagnostic"}},
}

// announcements make a camera a device in Home Assistant, given its prefix.
func (c camera) announcements(prefix string) (messages []message) {
	if prefix == "" {
		return nil
	}
	device := "jetcap_" + c.id
	for _, sensor := range sensors {
		config := fields{
			"unique_id":          device + "_" + sensor.field,
			"state_topic":        c.topic(stateTopic),
			"value_template":     "{{ value_json." + sensor.field + " }}",
			"availability_topic": c.topic(statusTopic),
			"device":             fields{"identifiers": []string{device}, "name": fit(c.name), "model": "jetcap"},
			"origin":             fields{"name": "jetcap"},
		}
		maps.Copy(config, sensor.config)
		payload, _ := json.Marshal(config) // It holds only texts.
		messages = append(messages, message{prefix + "/sensor/" + device + "/" + sensor.field + "/config", payload, true})
	}
	return messages
}
