package config

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// ArchiveMode says when screens may see an event.
type ArchiveMode string

// The archive's modes.
const (
	// Durable shows an event once it is on disk.
	Durable ArchiveMode = "durable"
	// Async also previews it to screens before that.
	Async ArchiveMode = "async"
)

const (
	leastArchiveSize = 4_000_000
	maxSpillDirs     = 16
	century          = 36500 * day
)

// Archive is the [archive] table.
type Archive struct {
	Mode    ArchiveMode `toml:"mode"`
	MaxAge  Duration    `toml:"max_age"`
	MaxSize Size        `toml:"max_size"`
	// SpillDirs take the oldest unsent events once those outgrow MaxSize.
	SpillDirs []string `toml:"spill_dirs"`
}

func defaultArchive() Archive {
	return Archive{Mode: Durable, MaxAge: Duration{400 * day}, MaxSize: Size{8_000_000_000}}
}

func (a Archive) check() error {
	if a.Mode != Durable && a.Mode != Async {
		return Wrong("mode", "%q is not a mode", a.Mode).WithFix("use %q or %q", Durable, Async)
	}
	if a.MaxSize.Bytes < leastArchiveSize {
		return Wrong("max_size", "%s is too little", a.MaxSize).
			WithFix(`allow at least "%s"`, Size{leastArchiveSize})
	}
	return cmp.Or(a.MaxAge.checkWithin("max_age", time.Hour, century), a.checkSpillDirs())
}

func (a Archive) checkSpillDirs() error {
	if len(a.SpillDirs) > maxSpillDirs {
		return Wrong("spill_dirs", "there may be at most %d", maxSpillDirs).WithFix("name one folder on each disk")
	}
	for i, dir := range a.SpillDirs {
		if !filepath.IsAbs(dir) {
			return Wrong("spill_dirs", "%q is not a whole path", dir).WithFix(`write one such as "/mnt/usb"`)
		}
		if slices.ContainsFunc(a.SpillDirs[:i], func(other string) bool { return filepath.Clean(other) == filepath.Clean(dir) }) {
			return Wrong("spill_dirs", "%q is listed twice", dir).WithFix("remove one")
		}
	}
	return nil
}

// Backup is the [backup] table.
type Backup struct {
	Every Duration `toml:"every"`
	// Keep is 0 for no scheduled backups.
	Keep int    `toml:"keep"`
	Dir  string `toml:"dir"`
}

func defaultBackup() Backup { return Backup{Every: Duration{day}, Keep: 3} }

func (b Backup) check() error {
	const most = 1000
	if b.Keep < 0 || b.Keep > most {
		return Wrong("keep", "%d is out of range", b.Keep).
			WithFix("keep between 1 and %d backups, or 0 to make none", most)
	}
	return b.Every.checkWithin("every", time.Minute, century)
}

// Size is a number of bytes, written with a unit: "500MB" or "8GB".
type Size struct{ Bytes int64 }

// UnmarshalText reads the text form.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > math.MaxInt64 {
		return Wrong("", "%q is not a size", text).WithFix(`write a number and a unit in quotes, such as "500MB" or "8GB"`)
	}
	s.Bytes = int64(bytes)
	return nil
}

func (s Size) String() string { return humanize.Bytes(uint64(s.Bytes)) }
