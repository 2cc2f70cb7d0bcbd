package doctor

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// kioskEnabled is the link that "systemctl enable shelfd-kiosk" makes.
const kioskEnabled = "/etc/systemd/system/multi-user.target.wants/shelfd-kiosk.service"

// kioskNeeds lists Debian's packages, each with the names that its program may have.
var kioskNeeds = []struct {
	name     string
	programs []string
}{
	{"cage", []string{"cage"}},
	// Before version 0.2, cage stops if it is absent, though Debian's cage does not depend on it.
	{"xwayland", []string{"Xwayland"}},
	{"seatd", []string{"seatd", "/usr/sbin/seatd"}},
	{"chromium", []string{"chromium", "chromium-browser"}},
}

func (e *examination) checkKiosk() {
	var absent []string
	for _, need := range kioskNeeds {
		if !slices.ContainsFunc(need.programs, installed) {
			absent = append(absent, need.name)
		}
	}
	_, err := os.Lstat(kioskEnabled)
	enabled := err == nil
	message := "the box's own screen lacks " + strings.Join(absent, ", ")
	fix := "Run: sudo apt install " + strings.Join(absent, " ")
	switch {
	case enabled && len(absent) == 0:
		e.pass("kiosk", "its programs are installed")
	case enabled:
		e.report(Finding{"kiosk", Fault, message, fix})
	case installed("cage") && len(absent) > 0:
		e.report(Finding{"kiosk", Warning, message, fix})
	}
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
