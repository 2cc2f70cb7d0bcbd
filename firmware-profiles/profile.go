// Package profiles describes device models as data: one TOML file a model.
// The built-in files are embedded, and a directory of the user's adds more.
package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Link is how a device is reached.
type Link string

// The links.
const (
	LinkSerial Link = "serial"
	// LinkMessage is a device that publishes over MQTT or posts over HTTP.
	LinkMessage Link = "message"
	LinkLLRP    Link = "llrp"
	// LinkInput is a USB device that types what it reads.
	LinkInput Link = "input"
)

// Reporting is when a device speaks of an item.
type Reporting string

// The ways of reporting.
const (
	// Continuous devices repeat a tag for as long as it is there.
	Continuous Reporting = "continuous"
	// OnChange devices say when a tag comes and when it goes.
	OnChange Reporting = "change"
	// Once devices report a tap and never say that the tag left.
	Once Reporting = "once"
	// ByWeight devices are scales.
	ByWeight Reporting = "weight"
)

// Profile is one device model. A loaded profile is shared, so treat it as read-only.
type Profile struct {
	// Name is the file's name without ".toml".
	Name string `toml:"-"`
	// BuiltIn is false for a profile from the user's directory.
	BuiltIn bool `toml:"-"`

	// Extends names a profile whose settings this one starts from.
	Extends string `toml:"extends"`
	Title   string `toml:"title"`
	// Setup lists what an installer must set on the device itself.
	Setup []string `toml:"setup"`

	Link    Link      `toml:"link"`
	Decoder string    `toml:"decoder"`
	Reports Reporting `toml:"reports"`
	// Life is how the device proves that it works while it sees no tag: none, beat or will.
	Life string `toml:"life"`
	// BeatEvery is the longest usual time between two signs of life, under "beat".
	BeatEvery Duration `toml:"beat_every"`

	Serial    Serial    `toml:"serial"`
	Message   Message   `toml:"message"`
	Inventory Inventory `toml:"inventory"`
	Keyboard  Keyboard  `toml:"keyboard"`
}

// Keyboard holds the settings of a device that types.
type Keyboard struct {
	// TagFormat is text (the default), hex or decimal.
	TagFormat string `toml:"tag_format"`
}

// IsSwitch says whether the device tells only that something is there or not, and the profile supplies the tag.
func (p *Profile) IsSwitch() bool {
	return p.Reports == OnChange && (slices.ContainsFunc(p.Message.JSON, JSONRule.SuppliesTag) ||
		slices.ContainsFunc(p.Message.Text, TextRule.SuppliesTag) ||
		slices.ContainsFunc(p.Serial.Lines, func(rule LineRule) bool { return rule.FixedTag != "" }))
}

// Duration is a time span written as text, such as "500ms".
type Duration struct{ time.Duration }

// UnmarshalText reads Go's duration syntax.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf(`%q is not a time span: write one like "500ms" or "5s"`, text)
	}
	d.Duration = parsed
	return nil
}

func (p *Profile) validate() error {
	if p.Life == "" {
		p.Life = "none"
	}
	if p.Title == "" {
		p.Title = p.Name
	}
	err := errors.Join(
		oneOf("link", p.Link, LinkSerial, LinkMessage, LinkLLRP, LinkInput),
		oneOf("reports", p.Reports, Continuous, OnChange, Once, ByWeight),
		oneOf("life", p.Life, "none", "beat", "will"),
		p.Inventory.validate(),
	)
	switch {
	case err != nil:
		return err
	case p.Decoder == "":
		return errors.New(`decoder is missing: name one, or start from another profile with extends = "NAME"`)
	case p.Life == "beat" && p.BeatEvery.Duration == 0:
		return errors.New(`life = "beat" needs beat_every, such as "5s"`)
	case p.Link == LinkSerial:
		return p.Serial.validate(p)
	case p.Link == LinkMessage:
		return p.Message.validate(p)
	case p.Link == LinkInput:
		return cmp.Or(
			oneOf("decoder", p.Decoder, "keyboard"),
			oneOf("reports", p.Reports, Once, Continuous),
			oneOf("keyboard.tag_format", cmp.Or(p.Keyboard.TagFormat, "text"), "text", "hex", "decimal"),
		)
	}
	return nil
}

func oneOf[T ~string](key string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q: choose one of %q", key, value, allowed)
}
