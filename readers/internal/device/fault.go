package device

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Fault is a problem told in plain words, with what to do about it.
type Fault struct {
	// Code is stable, for programs and translations.
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

func (f *Fault) Error() string { return f.Message + " " + f.Mend }

// Codes that more than one transport uses.
const (
	CodeLinkLost            = "link_lost"
	CodeSilent              = "silent"
	CodeInUse               = "in_use"
	CodeRefused             = "refused"
	CodeRegionUnset         = "region_unset"
	CodeAntennaDisconnected = "antenna_disconnected"
	CodeNotCalibrated       = "not_calibrated"
	CodeDeviceError         = "device_error"
	CodeCredentials         = "credentials"
	CodeWrongFormat         = "wrong_format"
	CodeClientIDShared      = "client_id_shared"
)

// AsFault finds the fault in err, or words err as one.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	message := "The connection to the reader closed."
	if err != nil {
		message = "The connection to the reader broke: " + err.Error() + "."
	}
	return &Fault{Code: CodeLinkLost, Message: message, Mend: "Check its power and cable. shelfd keeps trying."}
}

// AntennaFault words one or more loose antennas.
func AntennaFault(numbers []int) Fault {
	message := fmt.Sprintf("Antenna %d is disconnected.", numbers[0])
	if len(numbers) > 1 {
		var names []string
		for _, number := range numbers {
			names = append(names, strconv.Itoa(number))
		}
		message = fmt.Sprintf("Antennas %s are disconnected.", strings.Join(names, ", "))
	}
	return Fault{
		Code:    CodeAntennaDisconnected,
		Message: message,
		Mend:    "Check the antenna's cable, and tighten it at both ends.",
	}
}

func deviceError(detail string) Fault {
	return Fault{
		Code:    CodeDeviceError,
		Message: "The device reports: " + detail,
		Mend:    "If this keeps coming back, check the device's wiring and settings.",
	}
}
