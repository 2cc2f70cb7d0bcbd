package config

// Source is a [[source]] entry.
type Source struct {
	Name          string   `toml:"name" json:"name"`
	URL           URL      `toml:"url" json:"url"`
	Tables        []string `toml:"tables,omitempty" json:"tables,omitempty"`
	Lookup        string   `toml:"lookup,omitempty" json:"lookup,omitempty"`
	LookupTimeout Duration `toml:"lookup_timeout,omitempty" json:"lookup_timeout,omitzero"`
}

// Key is the source's name.
func (s Source) Key() string { return s.Name }

func (s Source) check(Config) error { return s.URL.check("url", "postgres", "mysql", "https", "http") }
