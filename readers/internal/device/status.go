package device

import "time"

// Status is what the connection to a reader knows of it.
// Whether the reader counts as up is the detector's verdict.
type Status struct {
	Name    string `json:"name"`
	Profile string `json:"profile"`
	// Device is how the reader names itself: model, firmware, region, power.
	Device string `json:"device,omitempty"`
	// Fault is why the reader is not working now.
	Fault *Fault `json:"fault,omitempty"`
	// Warnings need attention and do not stop the reader.
	Warnings  []Fault   `json:"warnings"`
	LastHeard time.Time `json:"last_heard,omitzero"`

	// Reads counts tags and weights, and StaleReads those of them that came from a backlog.
	Reads        uint64 `json:"reads"`
	StaleReads   uint64 `json:"stale_reads"`
	BadMessages  uint64 `json:"bad_messages"`
	LastBadCause string `json:"last_bad_cause,omitempty"`
	SkippedBytes uint64 `json:"skipped_bytes"`
	// Failures counts connections that broke or could not be made.
	Failures uint64 `json:"failures"`

	Antennas []Antenna `json:"antennas"`
	// Recent holds the last few reads, newest first.
	Recent []Sighting `json:"recent"`
}

// Antenna is one antenna or scale that the reader has spoken of.
type Antenna struct {
	Antenna      int      `json:"antenna"`
	Disconnected bool     `json:"disconnected"`
	Reads        uint64   `json:"reads"`
	Last         Sighting `json:"last,omitzero"`
}

// Sighting is a tag or a weight as last heard on one antenna.
type Sighting struct {
	Tag     string    `json:"tag,omitempty"`
	Antenna int       `json:"antenna"`
	RSSI    *float64  `json:"rssi_dbm,omitempty"`
	Grams   *float64  `json:"grams,omitempty"`
	Time    time.Time `json:"time"`
	// Since and Reads cover the time for which the reader has been watched.
	Since time.Time `json:"since,omitzero"`
	Reads int       `json:"reads,omitempty"`
}
