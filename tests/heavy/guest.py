"""Runs a shell script under Debian's kernel in qemu, for what the host's kernel may lack.

The guest has no network card. It sees the host's /usr, and the folders that it is given, read-only.
"""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

# In the order of loading.
MODULES = ["can", "can-raw", "can-dev", "vcan", "sch_tbf", "virtio_ring", "virtio",
           "virtio_pci_modern_dev", "virtio_pci_legacy_dev", "virtio_pci", "netfs", "fscache",
           "9pnet", "9pnet_virtio", "9p"]

INIT = """#!/busybox sh
set -e
/busybox mount -t proc proc /proc
/busybox mount -t sysfs sysfs /sys
/busybox mount -t devtmpfs devtmpfs /dev
for place in /tmp /run; do /busybox mount -t tmpfs tmpfs $place; done
/busybox mkdir /run/lock
for module in {modules}; do /busybox insmod /modules/$module.ko; done
for share in {shares}; do
    /busybox mount -t 9p -o trans=virtio,ro,cache=loose,msize=262144 $share /$share
done
set +e
PATH=/usr/sbin:/usr/bin /usr/bin/sh -e /script
echo "The script ended with $?"
/busybox poweroff -f
"""


def tool(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, **options).stdout


def kernel(cache):
    """A folder with vmlinuz and the modules, fetched once and installed nowhere."""
    if cache.exists():
        return cache
    package = re.search(r"Depends: (linux-image-\S+)",
                        tool("apt-cache", "depends", "linux-image-amd64", text=True))[1]
    with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
        scratch = Path(scratch)
        tool("apt-get", "download", "-qq", package, cwd=scratch)
        tool("dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch / "whole")
        kept = scratch / "kept"
        kept.mkdir()
        next(scratch.glob("whole/boot/vmlinuz-*")).rename(kept / "vmlinuz")
        for module in list(scratch.glob("whole/**/*.ko")):
            if module.stem in MODULES:
                module.rename(kept / module.name)
        kept.rename(cache)
    return cache


def initramfs(root, modules, shares, script):
    for folder in ["proc", "sys", "dev", "tmp", "run", "modules", *shares]:
        (root / folder).mkdir(parents=True)
    for link in ["bin", "lib", "lib64", "sbin"]:
        (root / link).symlink_to(f"usr/{link}")
    for module in MODULES:
        shutil.copy(modules / f"{module}.ko", root / "modules")
    shutil.copy("/bin/busybox", root)
    (root / "script").write_text(script)
    (root / "init").write_text(INIT.format(modules=" ".join(MODULES), shares=" ".join(shares)))
    (root / "init").chmod(0o755)
    names = b"\n".join(os.fsencode(path.relative_to(root)) for path in sorted(root.rglob("*")))
    return tool("cpio", "--create", "--format=newc", "--owner=0:0", "--quiet", input=names,
                cwd=root)


def run(script, shares, cache, scratch, seconds):
    """Gives the script's exit status, or None if it did not end, and the console's text.

    `shares` maps a name at the top of the guest's tree to a folder of the host's.
    """
    shares = {"usr": "/usr", **shares}
    files = kernel(cache)
    (scratch / "initramfs").write_bytes(initramfs(scratch / "root", files, shares, script))
    command = ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "768", "-nodefaults",
               "-display", "none", "-serial", "stdio", "-nic", "none", "-no-reboot",
               "-kernel", files / "vmlinuz", "-initrd", scratch / "initramfs",
               "-append", "console=ttyS0 quiet panic=-1 mitigations=off"]
    for name, folder in shares.items():
        path = str(folder).replace(",", ",,")
        command += ["-virtfs", f"local,path={path},mount_tag={name},security_model=none,"
                               "readonly=on,multidevs=remap"]
    try:
        console = tool(*command, stdin=subprocess.DEVNULL, timeout=seconds)
    except subprocess.TimeoutExpired as late:
        console = late.stdout or b""
    text = console.decode(errors="replace").replace("\r", "")
    ending = re.search(r"The script ended with (\d+)", text)
    return ending and int(ending[1]), text
