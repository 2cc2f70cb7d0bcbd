package device

import "errors"

// Fault is a problem told in plain words, with what to do about it.
type Fault struct {
	// Code is stable, for programs and translations.
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

func (f *Fault) Error() string { return f.Message + " " + f.Mend }

// Codes that more than one kind of link uses.
const (
	CodeLinkLost            = "link_lost"
	CodeSilent              = "silent"
	CodeInUse               = "in_use"
	CodeRefused             = "refused"
	CodeRegionUnset         = "region_unset"
	CodeAntennaDisconnected = "antenna_disconnected"
	CodeNotCalibrated       = "not_calibrated"
	CodeDeviceError         = "device_error"
)

// AsFault finds the fault in err, or words err as one.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	message := "The link to the reader closed."
	if err != nil {
		message = "The link to the reader broke: " + err.Error() + "."
	}
	return &Fault{Code: CodeLinkLost, Message: message, Mend: "Check its power and cable. shelfd keeps trying."}
}
