package serialdrive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/fault"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialproto"
)

// Regions returns the names of the regions that a profile's radios have.
func Regions(settings *profiles.Serial) []string {
	names := slices.Sorted(maps.Keys(settings.Regions))
	return slices.DeleteFunc(names, func(name string) bool { return len(settings.Regions[name]) == 0 })
}

func regionNames(settings *profiles.Serial) string { return strings.Join(Regions(settings), ", ") }

// checkRadio refuses settings that the profile's devices cannot have.
func checkRadio(spec device.Spec, protocol serialproto.Protocol) error {
	settings := &spec.Profile.Serial
	if _, radio := protocol.(serialproto.Radio); !radio {
		return nil // one region may be set for all of a store's readers
	}
	if spec.Region != "" && len(settings.Regions[strings.ToLower(spec.Region)]) == 0 {
		return fault.InvalidField("region", "%s readers have no region %q, and no other is used in its place: "+
			"choose one of %s if it is lawful here, or use another reader",
			spec.Profile.Name, spec.Region, regionNames(settings))
	}
	if power := spec.PowerDBm; power != 0 && !(power >= settings.MinPowerDBm && power <= settings.MaxPowerDBm) {
		return fault.InvalidField("power_dbm", "power_dbm is %g: %s readers take %g to %g",
			power, spec.Profile.Name, settings.MinPowerDBm, settings.MaxPowerDBm)
	}
	return nil
}

// tune sets region and power and reads them back. Several families keep them in
// flash, so each is written only if it differs.
func (d *driver) tune(ctx context.Context) error {
	radio, ok := d.decoder.Protocol.(serialproto.Radio)
	if !ok {
		return nil
	}
	region, err := d.tuneRegion(radio, d.asker(ctx))
	if err != nil {
		return err
	}
	power, err := d.tunePower(radio, d.asker(ctx))
	if err != nil {
		return err
	}
	d.radio = "region " + region + power
	d.describe()
	return nil
}

func (d *driver) tuneRegion(radio serialproto.Radio, ask serialproto.Ask) (name string, err error) {
	wanted := strings.ToLower(d.session.Spec.Region)
	code, err := radio.Region(ask)
	if err != nil && !declined(err) {
		return "", err
	}
	if wanted == "" {
		name = d.regionName(radio, code)
		d.session.Warn(device.RegionUnset(name, regionNames(d.settings)))
		return name, nil
	}
	choices := d.settings.Regions[wanted]
	if slices.ContainsFunc(choices, func(choice profiles.Hex) bool { return bytes.Equal(choice, code) }) {
		return wanted, nil
	}
	for _, choice := range choices {
		err = radio.SetRegion(ask, choice)
		if refused(err) {
			continue
		}
		if err == nil {
			code, err = radio.Region(ask)
		}
		if err == nil && radio.Band(code) == radio.Band(choice) {
			return wanted, nil
		}
		if err != nil && !declined(err) || errors.Is(err, errNoReply) {
			return "", err
		}
	}
	return "", &device.Fault{
		Code: CodeRegionRefused,
		Message: fmt.Sprintf("The reader does not take the region %s and stays on %s, so it is kept from reading.",
			wanted, d.regionName(radio, code)),
		Mend: "Check the region that you chose. If it is right, use a model made for that region.",
	}
}

func (d *driver) regionName(radio serialproto.Radio, code []byte) string {
	if len(code) == 0 {
		return "unknown"
	}
	sameBand := func(known profiles.Hex) bool { return radio.Band(known) == radio.Band(code) }
	for _, name := range Regions(d.settings) {
		if slices.ContainsFunc(d.settings.Regions[name], sameBand) {
			return name
		}
	}
	return fmt.Sprintf("code %02X", radio.Band(code))
}

// tunePower returns the level in words, or "" if the radio does not tell it.
func (d *driver) tunePower(radio serialproto.Radio, ask serialproto.Ask) (string, error) {
	wanted := d.session.Spec.PowerDBm
	// Some radios take whole dBm only, and are given the one below.
	right := func(dbm float64) bool { return math.Abs(dbm-wanted) < 0.01 || dbm == math.Floor(wanted) }
	dbm, err := radio.Power(ask)
	if wanted != 0 && (err != nil || !right(dbm)) {
		if err := radio.SetPower(ask, wanted); err != nil && !declined(err) {
			return "", err
		}
		dbm, err = radio.Power(ask)
	}
	if err != nil && !declined(err) {
		return "", err
	}
	level := ""
	has := "it does not say what it has"
	if err == nil {
		level = fmt.Sprintf(", %g dBm", dbm)
		has = fmt.Sprintf("it has %g dBm", dbm)
	}
	d.session.ClearWarning(CodePower)
	if wanted != 0 && (err != nil || !right(dbm)) {
		d.session.Warn(device.Fault{
			Code:    CodePower,
			Message: fmt.Sprintf("The reader was asked for %g dBm, but %s.", wanted, has),
			Mend:    "Choose a power level within this model's range.",
		})
	}
	return level, nil
}
