// An Arduino Uno in simavr, wired as examples/arduino/arduino.ino suggests: two RC stages from
// pin 9 to A0. It runs no faster than real time.
//
// Usage: avr_board FIRMWARE.elf
// Standard input is the serial port, in both directions. Standard output gets a line with pin 9's
// duty, from 0 to 255, whenever that changes.
#include <avr_adc.h>
#include <avr_uart.h>
#include <fcntl.h>
#include <sim_avr.h>
#include <sim_elf.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { hertz = 16000000, slices_a_second = 1000, supply_millivolts = 5000 };

// From the ATmega328P's data sheet. Pin 9 is PB1, and timer 1's output A.
enum { ddrb = 0x24, portb = 0x25, tccr1a = 0x80, ocr1al = 0x88, pb1 = 1 << 1, com1a1 = 1 << 7 };

static int duty_of(const avr_t* avr) {
  if (!(avr->data[ddrb] & pb1)) return 0;
  if (avr->data[tccr1a] & com1a1) return avr->data[ocr1al];
  return avr->data[portb] & pb1 ? 255 : 0;
}

struct Stages {
  double first, second;  // millivolts
};

static void charge(struct Stages* stages, int duty) {
  const double rc = 0.1;
  const double fraction = 1 / (rc * slices_a_second);
  const double inflow = supply_millivolts * duty / 255.0 - stages->first;
  const double across = stages->first - stages->second;
  stages->first += fraction * (inflow - across);
  stages->second += fraction * across;
}

// As on a real port, what nobody reads is lost.
static void transmit(avr_irq_t* irq, uint32_t value, void* unused) {
  (void)irq;
  (void)unused;
  const uint8_t byte = value;
  (void)!write(STDIN_FILENO, &byte, 1);
}

// Fewer bytes in a slice than 115200 baud carries, so simavr's own queue never fills.
static void receive(avr_irq_t* input) {
  uint8_t bytes[8];
  const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
  for (ssize_t i = 0; i < count; ++i) avr_raise_irq(input, bytes[i]);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Lost time is not made up, or the sketch's watchdog would see the host as slow.
static void keep_pace(double* due) {
  *due += 1.0 / slices_a_second;
  const double lead = *due - seconds();
  if (lead > 0) usleep((useconds_t)(lead * 1e6));
  if (lead < -0.02) *due -= lead;
}

static void log_to_stderr(avr_t* avr, const int level, const char* format, va_list arguments) {
  (void)avr;
  if (level <= LOG_ERROR) vfprintf(stderr, format, arguments);
}

int main(int argc, char** argv) {
  static elf_firmware_t firmware;
  avr_global_logger_set(log_to_stderr);
  if (argc != 2 || elf_read_firmware(argv[1], &firmware) != 0) {
    fputs("usage: avr_board FIRMWARE.elf\n", stderr);
    return 2;
  }
  avr_t* avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  firmware.frequency = hertz;
  firmware.vcc = firmware.avcc = firmware.aref = supply_millivolts;
  avr_load_firmware(avr, &firmware);

  uint32_t no_echo_or_sleep = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo_or_sleep);
  avr_irq_t* uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_t* a0 = avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, transmit, NULL);
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);

  struct Stages stages = {0, 0};
  int shown = -1;
  double due = seconds();
  for (avr_cycle_count_t end = 0;;) {
    end += hertz / slices_a_second;
    while (avr->cycle < end) {
      const int state = avr_run(avr);
      if (state == cpu_Done || state == cpu_Crashed) return 1;
    }
    const int duty = duty_of(avr);
    if (duty != shown) dprintf(STDOUT_FILENO, "%d\n", duty);
    shown = duty;
    charge(&stages, duty);
    avr_raise_irq(a0, (uint32_t)stages.second);
    receive(uart + UART_IRQ_INPUT);
    keep_pace(&due);
  }
}
