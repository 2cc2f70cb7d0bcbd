package config

// ArchiveMode says when screens may see an event.
type ArchiveMode string

// The archive's modes.
const (
	// Durable shows an event once it is on disk.
	Durable ArchiveMode = "durable"
	// Async also previews it to screens before that.
	Async ArchiveMode = "async"
)

// Archive is the [archive] table.
type Archive struct {
	Mode ArchiveMode `toml:"mode"`
}

func defaultArchive() Archive { return Archive{Mode: Durable} }

func (a Archive) check() error {
	if a.Mode != Durable && a.Mode != Async {
		return Wrong("mode", "%q is not a mode; use %q or %q", a.Mode, Durable, Async)
	}
	return nil
}
