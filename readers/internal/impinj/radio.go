package impinj

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"shelfd/readers/internal/device"
)

// enquire decodes an answer that we can do without. A refusal or nonsense leaves it empty.
func enquire[T any](ctx context.Context, a *api, path string) (answer T, err error) {
	body, err := a.call(ctx, http.MethodGet, path, nil)
	if isRefusal(err) {
		return answer, nil
	}
	_ = json.Unmarshal(body, &answer)
	return answer, err
}

func (a *api) region(ctx context.Context) (device.FixedRegion, error) {
	answer, err := enquire[struct{ OperatingRegion string }](ctx, a, "/system/region")
	told := fmt.Sprintf("%.80s", answer.OperatingRegion)
	return device.FixedRegion{Name: regionName(told), Told: told}, err
}

// regionName reads a description such as "FCC Part 15.247" or "China 920-925 MHz". A country wins over a standard.
func regionName(told string) string {
	for _, known := range [][2]string{
		{"australia", "au"}, {"brazil", "br"}, {"hong kong", "hk"}, {"taiwan", "tw"}, {"china", "cn"}, {"india", "in"},
		{"indonesia", "id"}, {"japan", "jp"}, {"korea", "kr"}, {"malaysia", "my"}, {"new zealand", "nz"}, {"peru", "pe"},
		{"philippines", "ph"}, {"singapore", "sg"}, {"south africa", "za"}, {"thailand", "th"}, {"vietnam", "vn"},
		{"fcc", "us"}, {"etsi", "eu"},
	} {
		if strings.Contains(strings.ToLower(told), known[0]) {
			return known[1]
		}
	}
	return ""
}

// power reads the levels of a stored preset. A transient one has no id, and cannot be read.
func (a *api) power(ctx context.Context, id string) (power device.Power, err error) {
	if id == "" {
		return nil, nil
	}
	stored, err := enquire[preset](ctx, a, presetsPath+url.PathEscape(id))
	for _, antenna := range stored.Antennas {
		if antenna.Power == 0 {
			return nil, err
		}
		power = append(power, float64(antenna.Power)/100)
	}
	return power, err
}

// bringUp checks the region, starts the reader unless it runs someone's own preset, and reads the power back.
func (a *api) bringUp(ctx context.Context, session *device.Session, now status) error {
	region, err := a.region(ctx)
	if err != nil {
		return err
	}
	identity := strings.TrimSpace(fmt.Sprintf("Impinj R700 %.40s", now.SerialNumber)) + ", region " + region.String()
	session.Identify(identity)
	a.foreign = now.Status == running && now.ActivePreset.ID != ourPreset
	if !a.foreign && (now.Status == running || now.Status == armed) {
		// It outlived an earlier run, whose settings may have been others.
		if _, err := a.call(ctx, http.MethodPost, stopPath, nil); err != nil {
			return err
		}
	}
	if err := session.CheckRegion(region); err != nil {
		return err
	}
	if fault := session.Status().Fault; fault != nil && fault.Code == device.CodeRegionRefused {
		session.ClearFault()
	}
	id := now.ActivePreset.ID
	fix := "It runs a preset that is not shelfd's. Set the power in that preset, or stop it so that shelfd starts its own."
	if !a.foreign {
		id = ourPreset
		fix = "Choose a power level within this model's range."
		if err := a.start(ctx); err != nil {
			return err
		}
	}
	power, err := a.power(ctx, id)
	if err != nil {
		return err
	}
	session.Identify(identity + ", " + power.String())
	session.CheckPower(power, fix)
	a.checked = true
	a.checkedPreset = id
	return nil
}
