package llrp

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"shelfd/readers/internal/device"
)

// enquiryTime is how long a reader has to answer a question that we can do without.
const enquiryTime = 3 * time.Second

// enquire returns the body of the answer, or nil if the reader refuses or ignores the request.
func (c *client) enquire(r request) ([]byte, error) {
	if err := c.send(r.Message); err != nil {
		return nil, err
	}
	err := c.await(enquiryTime, func() bool { return c.response != nil })
	if hasCode(err, device.CodeSilent) && c.ended == nil {
		return nil, nil
	}
	if err != nil || refusal(*c.response) != "" {
		return nil, err
	}
	return c.response.Body, nil
}

// tune checks the region, then sets the power. It returns the settings that it reads back.
func (c *client) tune(about *capabilities) ([]transmitter, error) {
	identity := fmt.Sprintf("%s, region %s", cmp.Or(about.identity, "LLRP reader"), about.region)
	c.session.Identify(identity)
	if err := c.session.CheckRegion(about.region); err != nil {
		return nil, err
	}
	fix := "Set the power on the reader's own web page, and remove power_dbm here."
	wanted := c.spec.PowerDBm
	now, err := c.transmitters(about)
	if err == nil && wanted != 0 && about.tunable() {
		if !about.power(now).Meets(wanted) {
			now, err = c.setPower(about, now)
		}
		weakest, strongest := about.levels[0].dbm, about.levels[len(about.levels)-1].dbm
		if wanted < weakest || wanted > strongest {
			fix = fmt.Sprintf("Choose a power level from %g to %g dBm.", weakest, strongest)
		}
	}
	if err != nil {
		return nil, err
	}
	c.session.Identify(identity + ", " + about.power(now).String())
	c.session.CheckPower(about.power(now), fix)
	return now, nil
}

// transmitters reads the settings of the antennas in use. With no power table they would mean nothing.
func (c *client) transmitters(about *capabilities) ([]transmitter, error) {
	if len(about.levels) == 0 {
		return nil, nil
	}
	body, err := c.enquire(getAntennas())
	return slices.DeleteFunc(parseTransmitters(body), func(t transmitter) bool {
		return len(c.spec.Antennas) > 0 && t.antenna != 0 && !slices.Contains(c.spec.Antennas, t.antenna)
	}), err
}

// setPower returns what the reader has afterwards, which shows any refusal.
func (c *client) setPower(about *capabilities, now []transmitter) ([]transmitter, error) {
	if len(now) == 0 {
		now = []transmitter{{antenna: 0, channel: 1}} // all antennas
	}
	for i := range now {
		now[i] = about.tuned(now[i], c.spec.PowerDBm)
	}
	if _, err := c.enquire(setTransmitters(now)); err != nil {
		return nil, err
	}
	return c.transmitters(about)
}
