package config

// Destination is a [[destination]] entry.
type Destination struct {
	Name        string `toml:"name" json:"name"`
	URL         URL    `toml:"url" json:"url"`
	CommitGroup string `toml:"commit_group,omitempty" json:"commit_group,omitempty"`
}

// Key is the destination's name.
func (d Destination) Key() string { return d.Name }

func (d Destination) check(Config) error {
	return d.URL.check("url", "https", "http", "mqtt", "mqtts", "postgres", "mysql")
}
