package message

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"shelfd/events"
	"shelfd/readers/internal/device"
)

// maxFormFields is far more than Speedway Connect has. Later ones are ignored.
const maxFormFields = 256

// decodeForm reads Speedway Connect's form POST. Each row becomes the JSON
// record that the same application can send, so that one set of rules serves both.
func (d *Decoder) decodeForm(out *device.Batch, body []byte) error {
	// A semicolon may be the field delimiter, and ParseQuery refuses a bare one.
	form, err := url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
	if err != nil {
		return fmt.Errorf("the form is cut off or wrongly encoded: %s", excerpt(body))
	}
	if !form.Has("field_names") || !form.Has("field_values") {
		return errors.New("the form lacks field_names or field_values")
	}
	delimiter := separator(form.Get("field_delim"), ",")
	ending := separator(form.Get("line_ending"), "\n")
	names := strings.SplitN(form.Get("field_names"), delimiter, maxFormFields)
	if len(names) == 1 {
		names = strings.SplitN(names[0], ",", maxFormFields)
	}
	rows := strings.TrimSpace(strings.ReplaceAll(form.Get("field_values"), ending, "\n"))
	if rows == "" {
		out.Add(events.Read{Kind: events.ReadAlive})
	}
	for row := range strings.Lines(rows) {
		cells := strings.SplitN(strings.TrimRight(row, "\r\n"), delimiter, len(names)+1)
		switch {
		case strings.TrimSpace(row) == "":
		case len(cells) < len(names):
			out.Reject(fmt.Sprintf("a row has %d fields where field_names has %d: %s",
				len(cells), len(names), excerpt([]byte(row))))
			out.Skip(len(row))
		default:
			d.record(out, rowRecord(names, cells))
		}
	}
	return nil
}

// separator undoes the quotes and escapes that some versions put around one.
func separator(text, usual string) string {
	return cmp.Or(strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `"`, "").Replace(text), usual)
}

func rowRecord(names, cells []string) []byte {
	var record struct {
		EPC       string `json:"epc,omitempty"`
		Antenna   string `json:"antennaPort,omitempty"`
		RSSI      string `json:"peakRssi,omitempty"`
		Time      string `json:"firstSeenTimestamp,omitempty"`
		Heartbeat bool   `json:"isHeartBeat"`
	}
	for i, name := range names {
		cell := strings.Trim(cells[i], `" `)
		switch strings.Trim(name, "\" \r\n") {
		case "epc":
			record.EPC = cell
		case "antenna_port":
			record.Antenna = cell
		case "peak_rssi":
			record.RSSI = cell
		case "first_seen_timestamp":
			record.Time = cell
		}
	}
	record.Heartbeat = strings.HasPrefix(record.EPC, "*")
	text, _ := json.Marshal(record) // strings and a flag always encode
	return text
}
