package impinj

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"slices"
)

const (
	defaultPowerDBm = 24
	powerStepCdbm   = 25
	defaultSession  = 2
	// population is the reader's first guess at the number of tags. It adapts.
	population = 32
)

// commonModes are tried after the reader's own. Unlike the three-digit modes, they are not one region's.
var commonModes = []int{1002, 1210}

type preset struct {
	Events   *eventConfig `json:"eventConfig,omitempty"`
	Antennas []antenna    `json:"antennaConfigs"`
}

type eventConfig struct {
	TagInventory struct {
		Frequency    string `json:"frequency"`
		PhaseAngle   string `json:"phaseAngle"`
		LastSeenTime string `json:"lastSeenTime"`
	} `json:"tagInventory"`
}

type antenna struct {
	Port       int    `json:"antennaPort"`
	Power      int    `json:"transmitPowerCdbm"`
	Session    int    `json:"inventorySession"`
	SearchMode string `json:"inventorySearchMode"`
	Population int    `json:"estimatedTagPopulation"`
	Mode       int    `json:"rfMode"`
}

// start runs the first of our presets that the reader takes. Early firmware does not know of phase.
func (a *api) start(ctx context.Context) error {
	modes, err := a.radioModes(ctx)
	if err != nil {
		return err
	}
	var withPhase eventConfig
	withPhase.TagInventory.Frequency = "enabled"
	withPhase.TagInventory.PhaseAngle = "enabled"
	withPhase.TagInventory.LastSeenTime = "enabled"
	for _, events := range []*eventConfig{&withPhase, nil} {
		for _, mode := range modes {
			err = a.run(ctx, preset{Events: events, Antennas: a.antennas(mode)})
			if !isRefusal(err) {
				return err
			}
		}
	}
	return err
}

// radioModes differ by region. The reader's own default preset has one that is right for it.
func (a *api) radioModes(ctx context.Context) ([]int, error) {
	if chosen := a.spec.Profile.Inventory.RFMode; chosen != 0 {
		return []int{chosen}, nil
	}
	own, err := enquire[preset](ctx, a, presetsPath+"default")
	if len(own.Antennas) == 0 || own.Antennas[0].Mode == 0 {
		return commonModes, err
	}
	return slices.Concat([]int{own.Antennas[0].Mode}, commonModes), err
}

func (a *api) antennas(mode int) (configs []antenna) {
	settings := a.spec.Profile.Inventory
	cdbm := int(math.Round(100 * cmp.Or(a.spec.PowerDBm, defaultPowerDBm)))
	config := antenna{
		Power:      cdbm - cdbm%powerStepCdbm,
		Session:    defaultSession,
		SearchMode: cmp.Or(settings.SearchMode, "dual-target"),
		Population: population,
		Mode:       mode,
	}
	if settings.Session != nil {
		config.Session = *settings.Session
	}
	ports := a.spec.Antennas
	if len(ports) == 0 {
		ports = []int{1, 2, 3, 4}
	}
	for _, port := range ports {
		config.Port = port
		configs = append(configs, config)
	}
	return configs
}

func (a *api) run(ctx context.Context, ours preset) error {
	body, _ := json.Marshal(ours) // numbers and strings always encode
	if _, err := a.call(ctx, http.MethodPut, presetsPath+ourPreset, body); err != nil {
		return err
	}
	_, err := a.call(ctx, http.MethodPost, presetsPath+ourPreset+"/start", nil)
	return err
}
