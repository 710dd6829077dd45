// A PID loop for an Arduino Uno that gaintune can tune; arduino.json is its campaign.
//
// To adapt it, change measure(), drive() and the constants below. To try it as it is, wire two
// RC stages: pin 9 to 10 kOhm to a node, that node to 10 kOhm to A0, and 10 uF from both the node
// and A0 to ground.
//
// One command a line, at 115200 baud:
//   ID              answers "gaintune pid"
//   P x, I x, D x   set a gain
//   GAINS           answers "P=x I=x D=x"
//   R x             sets the reference
//   GO              starts the loop, and answers "running"
//   PING            must come twice a second or more while it runs, or the output goes off
//   STOP            turns the output off, and answers "stopped"
// Anything else answers "ERR ...". Each period it prints: micros(),reference,measurement,output

const int SENSOR_PIN = A0;
const int OUTPUT_PIN = 9;
const float OUTPUT_MIN = 0, OUTPUT_MAX = 1;
const unsigned long PERIOD_US = 10000;  // printing a sample takes up to 3 ms of it
const unsigned long WATCHDOG_MS = 500;
const float DT = PERIOD_US * 1e-6;
const float FILTER = 4 * DT;  // the derivative's time constant

// In volts.
float measure() { return analogRead(SENSOR_PIN) * (5.0 / 1024); }

// drive(0) must leave the rig safe.
void drive(float output) { analogWrite(OUTPUT_PIN, round(255 * output)); }

float kp = 0.1, ki = 0.5, kd = 0, reference = 0;
float integral, smoothed;
bool running = false;
unsigned long lastStep, lastPing;

// The derivative is of the measurement, so a step of the reference gives no kick. The integral
// holds still while it would push the output further into saturation.
float pid(float measurement) {
  const float error = reference - measurement;
  const float rate = (measurement - smoothed) / (FILTER + DT);
  smoothed += DT * rate;
  const float more = DT * ki * error;
  const float wanted = kp * error + integral + more - kd * rate;
  const float output = constrain(wanted, OUTPUT_MIN, OUTPUT_MAX);
  if ((wanted - output) * more <= 0) integral += more;
  return output;
}

void startLoop() {
  integral = 0;
  smoothed = measure();
  lastPing = millis();
  running = true;
}

void stopLoop() {
  running = false;
  drive(0);
}

void printValue(const char* before, float value, int decimals) {
  Serial.print(before);
  Serial.print(value, decimals);
}

void step() {
  const unsigned long now = micros();
  const float measurement = measure();
  const float output = running ? pid(measurement) : 0;
  drive(output);
  Serial.print(now);
  printValue(",", reference, 3);
  printValue(",", measurement, 3);
  printValue(",", output, 3);
  Serial.println();
}

// atof() would read "0,5" as 0, and let "nan" through.
void setNumber(float& setting, const char* text, float least) {
  char* end;
  const float value = strtod(text, &end);
  if (end != text && *end == '\0' && value >= least && value <= 1e6) {
    setting = value;
  } else {
    Serial.println(F("ERR bad number"));
  }
}

void obey(const char* line) {
  if (strcmp(line, "STOP") == 0) {
    stopLoop();
    Serial.println(F("stopped"));
  } else if (strcmp(line, "GO") == 0) {
    startLoop();
    Serial.println(F("running"));
  } else if (strcmp(line, "PING") == 0) {
    lastPing = millis();
  } else if (strcmp(line, "ID") == 0) {
    Serial.println(F("gaintune pid"));
  } else if (strcmp(line, "GAINS") == 0) {
    printValue("P=", kp, 7);
    printValue(" I=", ki, 7);
    printValue(" D=", kd, 7);
    Serial.println();
  } else if (strncmp(line, "P ", 2) == 0) {
    setNumber(kp, line + 2, 0);
  } else if (strncmp(line, "I ", 2) == 0) {
    setNumber(ki, line + 2, 0);
  } else if (strncmp(line, "D ", 2) == 0) {
    setNumber(kd, line + 2, 0);
  } else if (strncmp(line, "R ", 2) == 0) {
    setNumber(reference, line + 2, -1e6);
  } else {
    Serial.println(F("ERR unknown command"));
  }
}

// Takes one character if there is one, so the loop never waits for the rest of a line.
void listen() {
  static char line[32];
  static size_t length = 0;
  const int c = Serial.read();
  if (c < 0) return;
  if (c != '\n' && c != '\r') {
    if (length < sizeof line) line[length++] = c;
    return;
  }
  if (length == sizeof line) {
    Serial.println(F("ERR line too long"));
  } else if (length > 0) {
    line[length] = '\0';
    obey(line);
  }
  length = 0;
}

void setup() {
  pinMode(OUTPUT_PIN, OUTPUT);
  stopLoop();
  Serial.begin(115200);
  Serial.println(F("booted"));
  lastStep = micros();
}

void loop() {
  listen();
  if (running && millis() - lastPing > WATCHDOG_MS) {
    stopLoop();
    Serial.println(F("ERR watchdog"));
  }
  if (micros() - lastStep >= PERIOD_US) {
    lastStep += PERIOD_US;
    step();
  }
}
