paths:
  /api/v1/ports:
    get:
      summary: The watched serial ports, with what is on each
      description: Asking has each new port listened to once, without sending a byte. Ask again while any is `checking`.
      responses:
        "200":
          description: The ports
          content: {application/json: {schema: {type: object, properties: {ports: {type: array, items: {$ref: "#/components/schemas/SerialPort"}}}}}}
  /api/v1/probe:
    post:
      summary: Find the profile and baud rate of the device on a port
      description: Sends only commands that change nothing. It takes a few seconds, or up to a minute when nothing fits.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [port], properties: {port: {type: string, example: /dev/ttyUSB0}}}}}
      responses:
        "200": {description: "The port, with a profile or a fault", content: {application/json: {schema: {$ref: "#/components/schemas/SerialPort"}}}}
        "400": {description: No port is named}
  /api/v1/readers/{name}/recording:
    get:
      summary: A reader's bytes and reads as they come, one JSON object a line
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: seconds, in: query, schema: {type: number, default: 60, maximum: 86400}}
      responses:
        "200": {description: The traffic, content: {application/x-ndjson: {schema: {$ref: "#/components/schemas/RecordingEntry"}}}}
        "404": {description: No such reader}
components:
  schemas:
    SerialPort:
      type: object
      required: [path, url, state]
      properties:
        path: {type: string}
        url: {type: string, description: "For a reader's settings; it survives replugging where the system gives such a name"}
        adapter: {type: string}
        reader: {type: string, description: The reader that has this port}
        state: {type: string, enum: [in_use, checking, found, unknown]}
        profile: {type: string}
        baud: {type: integer}
        device: {type: string, description: How the device names itself}
        fault: {$ref: "#/components/schemas/ReaderFault"}
    RecordingEntry:
      type: object
      required: [t_ms]
      properties:
        t_ms: {type: integer}
        topic: {type: string}
        bytes: {type: string, format: byte}
        reads:
          type: array
          items: {type: object, properties: {tag: {type: string}, antenna: {type: integer}, rssi_dbm: {type: number}, phase_rad: {type: number}}}
        lost: {type: integer, description: Entries dropped because the client fell behind}
