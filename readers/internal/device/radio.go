package device

import (
	"fmt"
	"slices"
	"strings"
)

// Codes about a radio's region and power.
const (
	CodeRegionRefused     = "region_refused"
	CodeRegionUnconfirmed = "region_unconfirmed"
	CodePower             = "power_not_set"
)

// RegionUnset is the warning for a radio that is left on its own region.
func RegionUnset(own, choices string) Fault {
	return Fault{
		Code: CodeRegionUnset,
		Message: fmt.Sprintf("No radio region is chosen, so the reader keeps its own (%s), which may not be lawful here.",
			own),
		Mend: "Choose the region where the reader is used: " + choices + ".",
	}
}

// FixedRegion is the region of a network reader, which shelfd reads and never changes.
type FixedRegion struct {
	// Name is as the settings spell it, or empty if we have no name for it.
	Name string
	// Told is the reader's own description, if it gave one.
	Told string
	// LowKHz and HighKHz span its channels, or are zero.
	LowKHz, HighKHz uint32
}

func (r FixedRegion) String() string {
	switch {
	case r.Name != "":
		return r.Name
	case r.Told != "":
		return r.Told
	case r.HighKHz > 0:
		return fmt.Sprintf("%g to %g MHz", float64(r.LowKHz)/1000, float64(r.HighKHz)/1000)
	}
	return "unknown"
}

// differs is true only where the reader has said enough to be sure.
func (r FixedRegion) differs(wanted string) bool {
	if r.Name != "" {
		return r.Name != wanted
	}
	bandsMHz := map[string][][2]uint32{
		"us": {{902, 928}}, "eu": {{865, 868}, {915, 921}}, "cn": {{920, 925}}, "cn-840": {{840, 845}},
		"kr": {{917, 924}}, "jp": {{916, 924}}, "in": {{865, 868}}, "au": {{918, 926}},
	}[wanted]
	holds := func(band [2]uint32) bool { return r.LowKHz >= band[0]*1000 && r.HighKHz <= band[1]*1000 }
	return r.HighKHz > 0 && len(bandsMHz) > 0 && !slices.ContainsFunc(bandsMHz, holds)
}

// CheckRegion compares the reader's region with the chosen one. It returns a
// fault if they differ, and warns if none is chosen or the reader's is not known.
func (s *Session) CheckRegion(own FixedRegion) error {
	s.ClearWarning(CodeRegionUnconfirmed)
	// The four-channel plan is the one that fixed readers use in Europe.
	wanted := strings.TrimSuffix(strings.ToLower(s.Spec.Region), "-4ch")
	switch {
	case wanted == "":
		s.Warn(RegionUnset(own.String(), "shelfd then checks that the reader is set for it"))
	case own.differs(wanted):
		return &Fault{
			Code: CodeRegionRefused,
			Message: fmt.Sprintf("The region chosen is %s, but the reader is set for %s, so shelfd does not start it.",
				wanted, own),
			Mend: "Check the region that you chose. " +
				"If it is right, set it on the reader's own web page, or use a model made for that region.",
		}
	case own.Name == "":
		s.Warn(Fault{
			Code:    CodeRegionUnconfirmed,
			Message: fmt.Sprintf("shelfd cannot tell whether the reader's region (%s) is %s.", own, wanted),
			Mend:    "Check the region on the reader's own web page.",
		})
	}
	return nil
}

// Power is the level of each antenna in use, in dBm. It is empty if the reader does not say.
type Power []float64

func (p Power) String() string {
	switch {
	case len(p) == 0:
		return "power unknown"
	case slices.Min(p) == slices.Max(p):
		return fmt.Sprintf("%g dBm", p[0])
	}
	return fmt.Sprintf("%g to %g dBm", slices.Min(p), slices.Max(p))
}

// Meets allows for a radio's steps: up to 1 dB under the level wanted, and never over.
func (p Power) Meets(wanted float64) bool {
	return len(p) > 0 && slices.Max(p) < wanted+0.01 && slices.Min(p) > wanted-1
}

// CheckPower warns, with the fix, if a level is chosen and the one read back is another.
func (s *Session) CheckPower(has Power, fix string) {
	wanted := s.Spec.PowerDBm
	if wanted == 0 || has.Meets(wanted) {
		s.ClearWarning(CodePower)
		return
	}
	told := "it has " + has.String()
	if len(has) == 0 {
		told = "it does not say what it has"
	}
	s.Warn(Fault{
		Code:    CodePower,
		Message: fmt.Sprintf("The reader was asked for %g dBm, but %s.", wanted, told),
		Mend:    fix,
	})
}

// Controlled says whether shelfd talks to the device itself, and so can learn of its radio.
func (s Spec) Controlled() bool {
	scheme := s.Scheme()
	return s.ControlURL != "" || scheme != "" && !strings.HasPrefix(scheme, "mqtt")
}

// warnIfUncontrolled keeps a setting that can have no effect from looking as if it had.
func (s *Session) warnIfUncontrolled() {
	if s.Spec.Controlled() || s.Spec.Region == "" && s.Spec.PowerDBm == 0 {
		return
	}
	fix := "Set them on the device itself, and remove region and power_dbm here."
	if s.Spec.Profile.Message.Control != "" {
		fix = "Give the reader's own address as control_url. " +
			"Or set them on the device itself, and remove region and power_dbm here."
	}
	s.Warn(Fault{
		Code:    "radio_not_controlled",
		Message: "shelfd only listens to this reader, so it can neither set nor check its region and power.",
		Mend:    fix,
	})
}
